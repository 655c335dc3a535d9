"""What a visit found is made fit to be stored."""

from wsdlhunter.catalog.columns import now
from wsdlhunter.items import Listing, Task, Visit
from wsdlhunter.pipelines.clean import CleanPipeline


class OwnListing(Listing):
    pass


def test_finding_of_a_spiders_own_class_is_cleaned_too():
    task = Task(1, 1, "http://r.test/", "r.test", "page", 0, 0, 0, None, None, {}, 0)
    listing = OwnListing(task.url, "Quo\0tes", description="At http://ann:s3cret@s.test/")

    CleanPipeline().process_item(Visit(task, now(), findings=[listing]))

    assert (listing.name, listing.description) == ("Quotes", "At http://s.test/")
