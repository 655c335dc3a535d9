"""Post notices to WSDLHUNTER_WEBHOOK. Its address is often a secret, and is never logged."""

import json
import logging
from base64 import b64encode
from typing import Any
from urllib.parse import unquote, urlsplit

from wsdlhunter.config import Config
from wsdlhunter.errors import UserError
from wsdlhunter.extensions.messages import format_for, message
from wsdlhunter.jobs import Job, Joined
from wsdlhunter.net.client import Client, HttpRequest
from wsdlhunter.net.failures import FetchError
from wsdlhunter.net.proxies import proxy_for
from wsdlhunter.urls import resolve

logger = logging.getLogger("wsdlhunter")

_TIMEOUT = 20.0


class Webhook:
    def __init__(self, config: Config) -> None:
        if not (url := resolve("", config.webhook)):
            raise UserError("WSDLHUNTER_WEBHOOK must be an http or https URL.")
        self._config, self._url = config, url
        self._format = format_for(url, config.webhook_format)
        self._headers = [("Content-Type", "application/json")]
        if (parts := urlsplit(config.webhook)).username:
            login = unquote(f"{parts.username}:{parts.password or ''}").encode()
            self._headers.append(("Authorization", "Basic " + b64encode(login).decode()))

    async def post(self, notice: dict[str, Any]) -> bool:
        client = Client(self._config, cookies=False, verify=True)
        http_request = HttpRequest(
            self._url,
            "POST",
            self._headers,
            json.dumps(message(notice, self._format)).encode(),
            timeout=_TIMEOUT,
        )
        http_request.proxy = proxy_for(self._url)
        try:
            status = (await client.fetch(http_request)).status
            problem = None if 200 <= status < 300 else f"it answered HTTP {status}"
        except FetchError as error:
            problem = str(error)
        finally:
            await client.close()
        if problem:
            logger.warning("Could not notify the webhook: %s.", problem)
        return problem is None


def failure_notice(job: Job, joined: Joined | None, failure: str) -> dict[str, Any]:
    """For a run that stopped short, whose catalog may be the very thing that failed."""
    run = {"id": joined and joined.run_id, "spider": job.spider, "arguments": job.arguments}
    return {
        "text": f"wsdlhunter ({job.spider}) failed",
        "run": {**run, "outcome": "failed"},
        "failure": failure,
        "counts": {"breaking_changes": 0, "outages": 0},
        "breaking_changes": [],
        "outages": [],
    }
