"""The one table of labels, in English, Chinese, German, French, Spanish and Portuguese."""

import re
import unicodedata
from enum import Enum, auto
from functools import lru_cache


class Label(Enum):
    """What a label announces. In a label with several such words, the first of these wins."""

    __hash__ = object.__hash__  # Enum's own is written in Python.

    WSDL = auto()
    OTHER = auto()  # A fact for which a listing has no field.
    AVAILABILITY = auto()
    COUNTRY = auto()
    UPDATED = auto()
    DATE = auto()
    TAGS = auto()
    CATEGORY = auto()
    ENDPOINT = auto()
    LINK = auto()
    DESCRIPTION = auto()
    PROVIDER = auto()
    ENVIRONMENT = auto()
    NAME = auto()
    SERVICE = auto()  # Alone it announces a name, and beside another word it adds nothing.


ADDRESS_LABELS = (Label.WSDL, Label.ENDPOINT, Label.LINK)

# A line for each language. Words are in lower case without accents, and a final s is optional.
_LABELS = {
    Label.WSDL: "wsdl singlewsdl",
    Label.OTHER: """
        version status state operation method action namespace schema xsd port binding protocol
            format id code contact email mail phone license licence homepage website logo icon
            image parameter authentication rating server count size style user
            soapaction targetnamespace
        版本 状态 方法 操作 命名空间 协议 格式 编号 序号 联系人 联系 邮箱 电话 主页 网站 参数
        methode operationen kontakt lizenz webseite protokoll namensraum nr
        etat statut protocole courriel
        estado metodo operacion operaciones contacto correo licencia protocolo formato codigo
        versao situacao operacao operacoes contato licenca""",
    Label.AVAILABILITY: """
        availability uptime
        可用性 可用率 在线率
        verfugbarkeit verfuegbarkeit erreichbarkeit
        disponibilite
        disponibilidad
        disponibilidade""",
    Label.COUNTRY: """
        country countries nation
        国家 国别 所在国
        land lander staat herkunftsland
        pays
        pais paises""",
    Label.UPDATED: """
        updated modified checked
        更新 修改
        aktualisiert geandert
        modifie
        actualizado actualizacion
        atualizado atualizacao""",
    Label.DATE: """
        date since created added registered published submitted issued seen listed
        日期 时间
        datum seit erstellt registriert veroffentlicht eingetragen
        depuis cree ajoute publie
        fecha desde creado registrado publicado
        criado cadastro""",
    Label.TAGS: """
        tag tagged keyword label
        标签 关键词 关键字
        schlagwort schlagworte schlagworter stichwort stichworte stichworter schlusselworter
        cle clef etiquette
        etiqueta clave
        chave marcadores""",
    Label.CATEGORY: """
        category categories group topic theme subject sector domain area classification
        分类 类别 类目 主题 领域
        kategorie kategorien rubrik gruppe thema themen bereich fachbereich
        categorie rubrique groupe domaine thematique
        categoria grupo tema rubro
        assunto""",
    Label.ENDPOINT: """
        endpoint epr
        端点 终结点 接入点
        endpunkt endpunkte zugangspunkt
        terminaison acces
        acceso extremo
        acesso""",
    Label.LINK: """
        url uri address addresses link location href
        地址 网址 链接
        adresse adressen
        lien emplacement
        direccion enlace ubicacion
        endereco ligacao""",
    Label.DESCRIPTION: """
        description desc summary abstract purpose about overview note comment remark documentation
            function doc what
        描述 说明 简介 介绍 摘要 功能 用途 备注
        beschreibung kurzbeschreibung zweck zusammenfassung bemerkung funktion dokumentation
        resume objet presentation fonction
        descripcion resumen proposito objetivo finalidad funcion documentacion
        descricao resumo finalidade funcao documentacao""",
    Label.PROVIDER: """
        provider provided owner owned vendor publisher organisation organization org company team
            maintainer maintained supplier agency department responsible operator author
            institution authority
        提供者 提供商 提供方 供应商 负责人 所有者 发布者 单位 机构 部门 公司 团队
        anbieter betreiber eigentumer besitzer verantwortlich verantwortlicher herausgeber firma
            abteilung hersteller zustandig dienstanbieter behorde
        fournisseur proprietaire responsable editeur organisme equipe producteur entreprise
        proveedor proveedores propietario organizacion entidad empresa equipo institucion organismo
        provedor provedores fornecedor fornecedores proprietario responsavel orgao organizacao
            entidade instituicao""",
    Label.ENVIRONMENT: """
        environment env stage tier
        环境
        umgebung
        environnement
        entorno ambiente""",
    Label.NAME: """
        name title servicename
        名称 名字 标题 名
        bezeichnung titel dienstname
        nom titre intitule libelle
        nombre titulo denominacion
        nome""",
    Label.SERVICE: """
        service webservice api interface ws
        服务 接口
        dienst dienste webdienst webdienste schnittstelle schnittstellen
        servicio interfaz
        servico""",
}
# Labels that no one of their words gives away.
_PHRASES = (
    (re.compile(r"data(?: de \w+)?"), Label.DATE),  # In Portuguese. "Data owner" is English.
    (re.compile(r"(?:based|hosted|located) in"), Label.COUNTRY),
    (re.compile(r"(?:updated|modified|used|consumed|called|replaced|sorted) by"), Label.OTHER),
    (
        re.compile(r"(?:\w+ed |run )?by|(?:\w+t )?von|(?:\w+[ei] )?par|(?:\w+do )?por"),
        Label.PROVIDER,
    ),
)
_ENVIRONMENTS = """
    production prod live test testing sandbox staging development dev qa uat acceptance preprod
        preproduction demo training certification beta
    生产 正式 测试 开发 沙箱 预发布
    produktion produktiv produktivsystem produktivumgebung produktionsumgebung testsystem
        testumgebung entwicklung abnahme
    recette developpement homologation qualification
    produccion prueba desarrollo homologacion certificacion preproduccion
    producao teste homologacao desenvolvimento"""
# Words that say nothing of what a service is called: those of grammar, links and buttons.
_SMALL_WORDS = """
    the a an of for to at by in on and or is are our your this it its as with from via all web
        soap xml http https here click download view show see open get go more available following
        monitored use using copy raw full short long last first main yes no true false n none
        s try edit does primary
    的 点击 这里 下载 查看 所属 请求 调用 访问 发布 注册 创建 编辑
    der die das des den dem und oder fur von zum zur im hier herunterladen anzeigen mehr uberwacht
        bearbeiten
    le la les l d du de et ou pour par au ici telecharger voir plus suivi surveille modifier
    el los las del y o para por en aqui descargar ver mas editar
    do da dos e em baixar mais clique"""
# The nouns in any manual's labels and headings.
_COMMON_NOUNS = """
    file detail info information page definition document base display list source contract
        specification spec introduction requirement prerequisite example sample usage getting
        started reference resource general technical item result record entry entries value access
        point end content index home top type system rpc literal data attribute basic field
    详情 文件 文档 列表 示例 信息
    datei beispiel ubersicht einleitung liste typ
    fichier exemple mot mots mise jour
    archivo ejemplo palabra punto lista detalle introduccion tipo alta
    arquivo exemplo palavra ponto detalhe introducao sistema"""

_MEANINGS = {word: label for label, text in _LABELS.items() for word in text.split()}
_STAGES = frozenset(_ENVIRONMENTS.split())
_KNOWN = frozenset({*_MEANINGS, *_STAGES, *_SMALL_WORDS.split(), *_COMMON_NOUNS.split()})
_NEVER_IN_NAMES = _STAGES | {*_SMALL_WORDS.split(), "wsdl", "url", "endpoint", "name", "service"}
_CALLED_SERVICE = re.compile(r"[\w ]+ (?:service|api)", re.I)
_HAN = "\u3400-\u9fff"
# Chinese has no spaces, so its known words are looked for inside the text.
_CHINESE = sorted((word for word in _KNOWN if not word.isascii()), key=len, reverse=True)
_WORD = re.compile(rf"[^\W_{_HAN}]+|{'|'.join(_CHINESE)}|[{_HAN}]")
_ACCENT = re.compile("[\u0300-\u036f]")
_NUMBER = re.compile(r"v?\d+")
_HUMP = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_CLAUSE = re.compile(r"[(\[（:：,/]| [-–—] ")
LONGEST_LABEL = 60


@lru_cache(maxsize=4096)
def words_of(text: str) -> tuple[str, ...]:
    """A short text's words, spelled as the table spells them."""
    if not text.isascii():
        text = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return tuple(map(_singular, _WORD.findall(text.lower())))


def _singular(word: str) -> str:
    stem = word[:-1]
    is_plural = word[-1] == "s" and (stem in _MEANINGS or (len(stem) > 3 and stem in _KNOWN))
    return stem if is_plural and word not in _KNOWN else word


def spaced(identifier: str) -> str:
    """`wsdlUrl` as `wsdl Url`."""
    return _HUMP.sub(" ", identifier)


def own_words(text: str) -> list[str]:
    """The words that no label has. A text without any is a mere label."""
    words = words_of(text)
    # "Country" is a label, and "Country Service" a name.
    is_name = _CALLED_SERVICE.fullmatch(text) and words[-2:-1] not in [("of",), ("du",), ("de",)]
    known = _NEVER_IN_NAMES if is_name else _KNOWN
    return [word for word in words if word not in known and not _NUMBER.fullmatch(word)]


@lru_cache(maxsize=4096)
def label_of(text: str, *, loosely: bool = False) -> Label | None:
    """What a text announces. Where the markup shows it to be a label, it may have more words."""
    if len(text) > LONGEST_LABEL:
        return None
    for phrase, meaning in _PHRASES:
        if phrase.fullmatch(" ".join(words_of(text))):
            return meaning
    found = {_MEANINGS[word] for word in words_of(text) if word in _MEANINGS}
    if not found:
        return None
    label = min(found, key=lambda each: each.value)
    if label is Label.ENVIRONMENT and not _STAGES.isdisjoint(words_of(text)):
        return None  # "Test environment" is a value.
    if others := own_words(text):
        is_name = label in (Label.NAME, Label.SERVICE)  # "Queue name" is not the service's.
        return (
            label
            if loosely and not is_name and len(others) <= (2 if text.isascii() else 4)
            else None
        )
    return label


@lru_cache(maxsize=4096)
def environment_in(text: str) -> str | None:
    """The environment in a title such as "Test", "WSDL (production)" or "Orders - QA"."""
    if len(text) > 2 * LONGEST_LABEL or _STAGES.isdisjoint(words_of(text)):
        return None
    # Among other words it is part of a name, as in "Blood Test Results".
    is_called_so = any(_MEANINGS.get(word) is Label.ENVIRONMENT for word in words_of(text))
    for clause in _CLAUSE.split(text):
        if is_called_so or not own_words(clause):
            for word in _WORD.findall(clause):
                if not _STAGES.isdisjoint(words_of(word)):
                    return str(word)
    return None
