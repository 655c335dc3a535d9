import pytest
from scrapy.settings import Settings

from wsdlhunter.commands.launch import require_writable_feeds
from wsdlhunter.errors import UserError


@pytest.mark.parametrize("name", ["file/feed.jsonl", "."])
def test_feed_that_cannot_be_written_is_refused_before_the_crawl(tmp_path, name):
    (tmp_path / "file").touch()
    usable = {str(tmp_path / "new" / "feed.jsonl"): {}, str(tmp_path / "file"): {}, "stdout:": {}}
    require_writable_feeds(Settings({"FEEDS": usable}))

    with pytest.raises(UserError, match="Cannot write the feed"):
        require_writable_feeds(Settings({"FEEDS": {str(tmp_path / name): {}}}))
