import zlib

import pytest
from scrapy import Request
from scrapy.http import TextResponse

from wsdlhunter.downloadermiddlewares.conditional import ConditionalMiddleware
from wsdlhunter.items import Capture, Task


@pytest.mark.parametrize("content_type", ["application/wsdl+xml", "application/octet-stream", ""])
@pytest.mark.parametrize("body", [b"", b"<html><p>A page."])
def test_not_modified_stands_for_what_was_stored_whatever_its_type(content_type, body):
    task = Task(1, 1, "http://a.example/a", "a.example", "page", 0, 0, 0, None, None, {}, 0)
    task.known = Capture("page", {"content-type": content_type}, body and zlib.compress(body))
    request = Request(task.url, meta={"task": task})

    answer = ConditionalMiddleware().process_response(request, TextResponse(task.url, 304))

    assert (answer.status, answer.body, answer.flags) == (200, body, ["unchanged"])
