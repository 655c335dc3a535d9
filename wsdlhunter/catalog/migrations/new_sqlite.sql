-- What the migrations make. Written by `python -m tests.support.new_catalog`.
CREATE TABLE wh_revision (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT wh_revision_pkc PRIMARY KEY (version_num)
);
CREATE TABLE wh_run (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	job BIGINT NOT NULL,
	spider TEXT NOT NULL,
	arguments JSON NOT NULL,
	started_at DATETIME NOT NULL,
	active_at DATETIME NOT NULL,
	finished_at DATETIME,
	outcome TEXT NOT NULL,
	message TEXT,
	urls INTEGER,
	errors INTEGER,
	services INTEGER,
	wsdls INTEGER,
	listings INTEGER,
	notice JSON
, command JSON, deaths INTEGER);
CREATE UNIQUE INDEX wh_run_open ON wh_run (job) WHERE finished_at IS NULL;
CREATE TABLE wh_worker (
	id BIGINT NOT NULL,
	run_id BIGINT NOT NULL,
	machine TEXT NOT NULL,
	pid INTEGER NOT NULL,
	beat DOUBLE NOT NULL, must_stop BOOLEAN,
	PRIMARY KEY (id)
);
CREATE TABLE wh_seed (
	run_id BIGINT NOT NULL,
	number INTEGER NOT NULL,
	"row" INTEGER NOT NULL,
	url TEXT NOT NULL,
	"key" BIGINT NOT NULL,
	source TEXT NOT NULL,
	outcome TEXT,
	services INTEGER,
	reason TEXT,
	detail TEXT, is_usage BOOLEAN,
	PRIMARY KEY (run_id, number)
);
CREATE TABLE wh_host (
	run_id BIGINT NOT NULL,
	name TEXT NOT NULL,
	open BOOLEAN NOT NULL,
	due_at DOUBLE NOT NULL,
	work_at DOUBLE,
	holder BIGINT,
	last_holder BIGINT,
	PRIMARY KEY (run_id, name)
);
CREATE INDEX wh_host_due ON wh_host (run_id, due_at) WHERE work_at IS NOT NULL;
CREATE TABLE wh_url (
	id INTEGER NOT NULL,
	run_id BIGINT NOT NULL,
	"key" BIGINT NOT NULL,
	url TEXT NOT NULL,
	host TEXT NOT NULL,
	kind TEXT NOT NULL,
	state TEXT NOT NULL,
	rank INTEGER NOT NULL,
	depth INTEGER NOT NULL,
	seed INTEGER NOT NULL,
	zone TEXT,
	via TEXT,
	context JSON,
	attempts INTEGER NOT NULL,
	lost INTEGER NOT NULL,
	due_at DOUBLE NOT NULL,
	worker BIGINT,
	reason TEXT,
	detail TEXT,
	fetched_at DATETIME,
	target BIGINT,
	content TEXT,
	sha256 TEXT,
	headers JSON,
	unsettled BOOLEAN,
	awaits BIGINT,
	root_id BIGINT, "temporary" BOOLEAN, pattern BIGINT, credit DOUBLE,
	PRIMARY KEY (id)
);
CREATE UNIQUE INDEX wh_url_key ON wh_url (run_id, "key");
CREATE INDEX wh_url_queue ON wh_url (run_id, state, host, rank, id);
CREATE INDEX wh_url_suspect ON wh_url (run_id, lost) WHERE lost > 1;
CREATE INDEX wh_url_target ON wh_url (run_id, target) WHERE target IS NOT NULL;
CREATE INDEX wh_url_unsettled ON wh_url (run_id, id) WHERE unsettled IS NOT NULL;
CREATE TABLE wh_cut (
	run_id BIGINT NOT NULL,
	seed INTEGER NOT NULL,
	name TEXT NOT NULL,
	links INTEGER NOT NULL,
	PRIMARY KEY (run_id, seed, name)
);
CREATE TABLE wh_capture (
	"key" INTEGER NOT NULL,
	host TEXT NOT NULL,
	kind TEXT NOT NULL,
	headers JSON NOT NULL,
	sha256 TEXT,
	page BLOB,
	seen_at DATETIME NOT NULL, reading TEXT,
	PRIMARY KEY ("key")
);
CREATE TABLE wh_blob (
	sha256 TEXT NOT NULL,
	data BLOB NOT NULL,
	PRIMARY KEY (sha256)
);
CREATE TABLE wh_document (
	"key" INTEGER NOT NULL,
	url TEXT NOT NULL,
	kind TEXT NOT NULL,
	sha256 TEXT NOT NULL,
	size INTEGER NOT NULL,
	captured_at DATETIME NOT NULL,
	PRIMARY KEY ("key")
);
CREATE TABLE wh_root (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	location BIGINT NOT NULL,
	url TEXT NOT NULL,
	host TEXT NOT NULL,
	complete BOOLEAN NOT NULL,
	fingerprint BIGINT,
	captured_at DATETIME NOT NULL,
	run_id BIGINT,
	missed_run BIGINT,
	bundle TEXT,
	bundle_files JSON
);
CREATE UNIQUE INDEX wh_root_location ON wh_root (location);
CREATE TABLE wh_alias (
	location INTEGER NOT NULL,
	root_id BIGINT NOT NULL,
	PRIMARY KEY (location)
);
CREATE TABLE wh_sighting (
	root_id BIGINT NOT NULL,
	job BIGINT NOT NULL,
	source TEXT NOT NULL,
	origin TEXT NOT NULL,
	zone TEXT,
	via TEXT,
	run_id BIGINT,
	PRIMARY KEY (root_id, job)
);
CREATE TABLE wh_service (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	location BIGINT NOT NULL,
	name TEXT NOT NULL,
	kind TEXT NOT NULL,
	root_id BIGINT,
	wsdl_url TEXT,
	host TEXT,
	origin TEXT,
	zone TEXT,
	source TEXT,
	run_id BIGINT,
	seed INTEGER,
	wsdl_version TEXT,
	target_namespace TEXT,
	documentation TEXT,
	complete BOOLEAN NOT NULL,
	stack TEXT,
	security JSON,
	problems JSON,
	fields TEXT,
	copy_key BIGINT,
	version_id BIGINT,
	first_seen DATETIME NOT NULL,
	last_seen DATETIME NOT NULL,
	gone_at DATETIME
, contract TEXT);
CREATE INDEX wh_service_copy ON wh_service (copy_key);
CREATE UNIQUE INDEX wh_service_identity ON wh_service (location, name);
CREATE INDEX wh_service_root ON wh_service (root_id);
CREATE TABLE wh_operation (
	service_id BIGINT NOT NULL,
	position INTEGER NOT NULL,
	name TEXT NOT NULL,
	documentation TEXT,
	PRIMARY KEY (service_id, position)
)
 WITHOUT ROWID

;
CREATE TABLE wh_endpoint (
	service_id BIGINT NOT NULL,
	position INTEGER NOT NULL,
	name TEXT,
	address TEXT,
	protocol TEXT,
	flag TEXT,
	PRIMARY KEY (service_id, position)
)
 WITHOUT ROWID

;
CREATE TABLE wh_version (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	service_id BIGINT NOT NULL,
	name TEXT NOT NULL,
	captured_at DATETIME NOT NULL,
	last_captured_at DATETIME NOT NULL,
	contract TEXT NOT NULL,
	addresses BIGINT NOT NULL,
	complete BOOLEAN NOT NULL,
	headers JSON NOT NULL,
	parts JSON NOT NULL
);
CREATE INDEX wh_version_service ON wh_version (service_id);
CREATE TABLE wh_change (
	id INTEGER NOT NULL,
	service_id BIGINT NOT NULL,
	version_id BIGINT,
	run_id BIGINT,
	detected_at DATETIME NOT NULL,
	severity TEXT NOT NULL,
	path TEXT NOT NULL,
	description TEXT NOT NULL,
	PRIMARY KEY (id)
);
CREATE INDEX wh_change_service ON wh_change (service_id);
CREATE INDEX wh_change_time ON wh_change (detected_at);
CREATE INDEX wh_change_version ON wh_change (version_id);
CREATE TABLE wh_probe (
	id INTEGER NOT NULL,
	service_id BIGINT NOT NULL,
	run_id BIGINT NOT NULL,
	url TEXT NOT NULL,
	target TEXT NOT NULL,
	checked_at DATETIME NOT NULL,
	up BOOLEAN NOT NULL,
	milliseconds INTEGER,
	reason TEXT,
	PRIMARY KEY (id)
);
CREATE INDEX wh_probe_service ON wh_probe (service_id, checked_at);
CREATE TABLE wh_listing (
	id INTEGER NOT NULL,
	registry TEXT NOT NULL,
	"key" BIGINT NOT NULL,
	url TEXT NOT NULL,
	service_id BIGINT,
	name TEXT NOT NULL,
	provider TEXT,
	country TEXT,
	description TEXT,
	tags JSON NOT NULL,
	category TEXT,
	wsdl_url TEXT,
	wsdl_error TEXT,
	availability DOUBLE,
	monitored_since DATE,
	facts JSON NOT NULL,
	fallback_urls JSON,
	run_id BIGINT NOT NULL,
	seed INTEGER NOT NULL,
	awaits BIGINT,
	last_seen DATETIME NOT NULL, environment TEXT, location BIGINT, reader TEXT, bare BOOLEAN, unnamed BOOLEAN,
	PRIMARY KEY (id)
);
CREATE UNIQUE INDEX wh_listing_identity ON wh_listing (registry, "key");
CREATE INDEX wh_listing_pending ON wh_listing (run_id, awaits) WHERE awaits IS NOT NULL;
CREATE INDEX wh_listing_service ON wh_listing (service_id);
CREATE TABLE wh_provider (
	registry TEXT NOT NULL,
	name TEXT NOT NULL,
	country TEXT,
	url TEXT,
	PRIMARY KEY (registry, name)
);
CREATE TABLE wh_page (
	id INTEGER NOT NULL,
	"key" BIGINT NOT NULL,
	url TEXT NOT NULL,
	host TEXT NOT NULL,
	source TEXT NOT NULL,
	title TEXT,
	text TEXT,
	links JSON,
	authority DOUBLE,
	hub DOUBLE,
	seen_at DATETIME NOT NULL,
	PRIMARY KEY (id)
);
CREATE UNIQUE INDEX wh_page_key ON wh_page ("key");
CREATE INDEX wh_page_source ON wh_page (source);
CREATE TABLE wh_hit (
	run_id BIGINT NOT NULL,
	page_id BIGINT NOT NULL,
	PRIMARY KEY (run_id, page_id)
);
CREATE VIEW operations AS SELECT service_id, name, documentation FROM wh_operation;
CREATE VIEW endpoints AS SELECT service_id, address, protocol, name, flag FROM wh_endpoint;
CREATE VIEW providers AS SELECT registry, name, country, url FROM wh_provider;
CREATE VIEW documents AS SELECT url, kind, sha256, size, captured_at FROM wh_document;
CREATE VIEW runs AS
        SELECT id, spider, arguments, started_at, finished_at, outcome, message,
            urls, errors, services, wsdls, listings
        FROM wh_run;
CREATE VIEW seeds AS SELECT run_id, "row", url, outcome, services, reason, detail FROM wh_seed;
CREATE VIEW urls AS
        SELECT run_id, url, state, reason, via, depth, detail, kind, attempts, fetched_at, worker
        FROM wh_url;
CREATE VIEW versions AS
        SELECT service_id, id, captured_at, last_captured_at, contract, complete
        FROM wh_version;
CREATE VIEW changes AS
        SELECT service_id, detected_at, severity, description, path, version_id, run_id
        FROM wh_change;
CREATE VIEW probes AS
        SELECT service_id, url, target, checked_at, up, milliseconds, reason, run_id
        FROM wh_probe;
CREATE VIEW pages AS SELECT url, title, seen_at FROM wh_page;
CREATE TABLE wh_search_entry (
	id INTEGER NOT NULL,
	stamp BIGINT NOT NULL,
	digest BIGINT,
	copy_key BIGINT,
	gone BOOLEAN,
	sizes BLOB NOT NULL,
	facets TEXT NOT NULL,
	words TEXT NOT NULL,
	PRIMARY KEY (id)
);
CREATE INDEX wh_search_entry_stamp ON wh_search_entry (stamp);
CREATE VIRTUAL TABLE wh_service_text USING fts5(terms, tokenize = ascii, columnsize = 0);
CREATE VIRTUAL TABLE wh_page_text USING fts5(terms, tokenize = ascii, columnsize = 1);
CREATE TABLE wh_archived (
	id INTEGER NOT NULL,
	identity BIGINT NOT NULL,
	"key" BIGINT NOT NULL,
	url TEXT NOT NULL,
	host TEXT NOT NULL,
	kind TEXT NOT NULL,
	captured_at DATETIME NOT NULL,
	sha256 TEXT,
	headers JSON,
	serves BOOLEAN NOT NULL,
	digest BIGINT,
	target BIGINT,
	location BIGINT,
	complete BOOLEAN,
	fingerprint BIGINT,
	stage INTEGER,
	PRIMARY KEY (id)
);
CREATE UNIQUE INDEX wh_archived_identity ON wh_archived (identity);
CREATE INDEX wh_archived_key ON wh_archived ("key", captured_at);
CREATE INDEX wh_archived_location ON wh_archived (location);
CREATE INDEX wh_archived_digest ON wh_archived (digest);
CREATE INDEX wh_archived_target ON wh_archived (target);
CREATE INDEX wh_archived_stage ON wh_archived (stage) WHERE stage IS NOT NULL;
CREATE TABLE wh_archived_need (
	"key" BIGINT NOT NULL,
	target BIGINT NOT NULL,
	imported BOOLEAN NOT NULL,
	PRIMARY KEY ("key", target, imported)
);
CREATE INDEX wh_archived_need_target ON wh_archived_need (target);
CREATE TABLE wh_warc (
	"key" INTEGER NOT NULL,
	PRIMARY KEY ("key")
);
CREATE TABLE wh_gap_note (
	run_id BIGINT NOT NULL,
	"key" BIGINT NOT NULL,
	seed INTEGER NOT NULL,
	closed BOOLEAN NOT NULL,
	kind TEXT NOT NULL,
	url TEXT NOT NULL,
	via TEXT,
	reason TEXT NOT NULL,
	detail TEXT,
	links INTEGER NOT NULL,
	link BIGINT,
	PRIMARY KEY (run_id, "key", seed, closed)
);
CREATE TABLE wh_gap (
	run_id BIGINT NOT NULL,
	kind TEXT NOT NULL,
	host TEXT NOT NULL,
	url TEXT NOT NULL,
	via TEXT,
	count INTEGER NOT NULL,
	reason TEXT NOT NULL,
	detail TEXT,
	remedy TEXT NOT NULL,
	PRIMARY KEY (run_id, kind, host)
);
CREATE VIEW gaps AS
        SELECT run_id, kind, url, via, "count", remedy, host, reason, detail FROM wh_gap;
CREATE TABLE wh_usage_file (
	id INTEGER NOT NULL,
	path TEXT NOT NULL,
	is_log BOOLEAN NOT NULL,
	read_at DATETIME NOT NULL,
	first_mark TEXT,
	marks JSON,
	site TEXT,
	hosts JSON,
	requests BIGINT,
	unreadable BIGINT,
	first_request DATETIME,
	last_request DATETIME,
	PRIMARY KEY (id)
);
CREATE INDEX wh_usage_file_mark ON wh_usage_file (first_mark);
CREATE TABLE wh_usage (
	file_id BIGINT NOT NULL,
	position INTEGER NOT NULL,
	address TEXT NOT NULL,
	place BIGINT NOT NULL,
	host TEXT NOT NULL,
	service_id BIGINT,
	line INTEGER,
	caller TEXT,
	requests BIGINT,
	last_used DATETIME,
	PRIMARY KEY (file_id, position)
);
CREATE INDEX wh_usage_place ON wh_usage (place);
CREATE INDEX wh_usage_service ON wh_usage (service_id);
CREATE TABLE wh_seed_row (
	"key" BIGINT NOT NULL,
	url TEXT NOT NULL,
	host TEXT NOT NULL,
	source TEXT NOT NULL,
	owner TEXT,
	environment TEXT,
	facts JSON NOT NULL,
	read_at DATETIME NOT NULL,
	PRIMARY KEY ("key")
);
CREATE TABLE wh_seed_service (
	service_id BIGINT NOT NULL,
	"key" BIGINT NOT NULL,
	PRIMARY KEY (service_id)
);
CREATE INDEX wh_seed_service_key ON wh_seed_service ("key");
CREATE VIEW usages AS
        SELECT u.address, s.id AS service_id,
            f.path || coalesce(':' || CAST(u.line AS TEXT), '') AS source,
            u.caller, u.requests, u.last_used, u.host, f.path AS file, u.line
        FROM wh_usage u
        JOIN wh_usage_file f ON f.id = u.file_id
        LEFT JOIN wh_service s ON s.id = u.service_id;
CREATE VIEW usage_logs AS
        SELECT path AS file, first_request, last_request, hosts, requests, unreadable, read_at
        FROM wh_usage_file WHERE is_log;
CREATE VIEW seed_facts AS
        SELECT r.url, l.service_id, r.host, r.owner, r.environment, r.facts, r.read_at
        FROM wh_seed_row r
        LEFT JOIN wh_seed_service l ON l.key = r.key
            AND EXISTS (SELECT 1 FROM wh_service s WHERE s.id = l.service_id);
CREATE INDEX wh_root_bundle ON wh_root (bundle);
CREATE INDEX wh_listing_location ON wh_listing (location);
CREATE TABLE wh_claim (
	id INTEGER NOT NULL,
	run_id BIGINT NOT NULL,
	seed INTEGER NOT NULL,
	registry TEXT NOT NULL,
	about BIGINT NOT NULL,
	location BIGINT,
	content JSON NOT NULL,
	seen_at DATETIME NOT NULL,
	PRIMARY KEY (id)
);
CREATE INDEX wh_claim_about ON wh_claim (run_id, about);
CREATE INDEX wh_claim_location ON wh_claim (run_id, location);
CREATE VIEW services AS
        SELECT s.id, s.kind, s.name, s.wsdl_url, s.wsdl_version, s.target_namespace,
            s.documentation, s.complete,
            EXISTS (
                SELECT 1 FROM wh_listing l WHERE l.service_id = s.id AND l.bare IS NOT TRUE
            ) AS has_details,
            s.first_seen, s.last_seen, s.gone_at, s.host, s.stack, s.security, s.problems,
            (SELECT r.bundle FROM wh_root r WHERE r.id = s.root_id) AS bundle,
            coalesce(
                (SELECT min(c.id) FROM wh_service c WHERE c.copy_key = s.copy_key), s.id
            ) AS copy_of
        FROM wh_service s;
CREATE VIEW listings AS
        SELECT registry, url, service_id, name, provider, country, description, tags, category,
            wsdl_url, wsdl_error, availability, monitored_since, facts, last_seen, environment
        FROM wh_listing;
CREATE TABLE wh_outage (
	id INTEGER NOT NULL,
	service_id BIGINT NOT NULL,
	target TEXT NOT NULL,
	url TEXT NOT NULL,
	reason TEXT,
	down_at DATETIME NOT NULL,
	back_at DATETIME,
	PRIMARY KEY (id)
);
CREATE INDEX wh_outage_service ON wh_outage (service_id);
CREATE VIEW outages AS
        SELECT service_id, target, url, reason, down_at, back_at FROM wh_outage;
CREATE TABLE wh_content (
	service_id INTEGER NOT NULL,
	field_names TEXT NOT NULL,
	documents TEXT NOT NULL,
	fields TEXT NOT NULL,
	PRIMARY KEY (service_id)
);
CREATE TABLE wh_inventory (
	id INTEGER NOT NULL,
	merged_into BIGINT,
	service_id BIGINT,
	name TEXT NOT NULL,
	address TEXT,
	host TEXT,
	owner TEXT,
	environment TEXT,
	stack TEXT,
	security JSON,
	state TEXT NOT NULL,
	reason TEXT,
	up BOOLEAN,
	operations INTEGER,
	family TEXT,
	contract TEXT,
	requests BIGINT,
	last_used DATETIME,
	label TEXT NOT NULL,
	entry TEXT NOT NULL,
	PRIMARY KEY (id)
);
CREATE INDEX wh_inventory_host ON wh_inventory (host);
CREATE INDEX wh_inventory_label ON wh_inventory (label, id) WHERE merged_into IS NULL;
CREATE INDEX wh_inventory_counts ON wh_inventory (owner, environment, state) WHERE merged_into IS NULL;
CREATE INDEX wh_inventory_family ON wh_inventory (family, state, contract) WHERE merged_into IS NULL;
CREATE TABLE wh_inventory_key (
	"key" BIGINT NOT NULL,
	entry_id BIGINT NOT NULL,
	PRIMARY KEY ("key", entry_id)
)
 WITHOUT ROWID

;
CREATE TABLE wh_search_term (
	term TEXT NOT NULL,
	PRIMARY KEY (term)
)
 WITHOUT ROWID

;
CREATE VIEW inventory AS
    SELECT service_id, name, address, host, owner, environment, stack, security, state, up,
        operations, family, contract, requests, last_used, reason
    FROM wh_inventory WHERE merged_into IS NULL;
CREATE VIEW fields AS
            SELECT c.service_id, json_extract(u.value, '$[0]') AS operation,
                json_extract(u.value, '$[1]') AS direction, json_extract(f.value, '$[0]') AS parent,
                json_extract(f.value, '$[1]') AS name, json_extract(f.value, '$[2]') AS type,
                json_extract(f.value, '$[3]') AS required, json_extract(f.value, '$[4]') AS repeats
            FROM wh_content c CROSS JOIN json_each(c.fields) g
            CROSS JOIN json_each(g.value, '$[1]') f CROSS JOIN json_each(g.value, '$[0]') u;
CREATE VIEW service_documents AS
            SELECT c.service_id, json_extract(d.value, '$[0]') AS url,
                json_extract(d.value, '$[1]') AS kind, json_extract(d.value, '$[2]') AS sha256
            FROM wh_content c CROSS JOIN json_each(c.documents) d;
CREATE INDEX wh_inventory_merged ON wh_inventory (merged_into) WHERE merged_into IS NOT NULL;
CREATE TABLE wh_found (
	run_id BIGINT NOT NULL,
	first_id BIGINT NOT NULL,
	last_id BIGINT NOT NULL,
	PRIMARY KEY (run_id, first_id)
);
CREATE INDEX wh_url_pattern ON wh_url (run_id, pattern, rank, id) WHERE pattern IS NOT NULL AND state = 'waiting';
CREATE TABLE wh_pattern (
	run_id BIGINT NOT NULL,
	host TEXT NOT NULL,
	"key" BIGINT NOT NULL,
	features JSON NOT NULL,
	tried INTEGER NOT NULL,
	credit DOUBLE NOT NULL,
	waiting BOOLEAN NOT NULL,
	PRIMARY KEY (run_id, host, "key")
);
CREATE TABLE wh_outlinks (
	run_id BIGINT NOT NULL,
	url_id BIGINT NOT NULL,
	depth INTEGER NOT NULL,
	links BLOB NOT NULL,
	PRIMARY KEY (run_id, url_id)
);
INSERT INTO wh_revision VALUES ('0012');
