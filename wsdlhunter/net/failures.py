"""Why a download failed, in the words that the catalog records."""

import re
import socket
import ssl

import aiohttp

from wsdlhunter.items import Outcome

_CERTIFICATE_ALERT = re.compile(r"ALERT_(CERTIFICATE_|BAD_CERTIFICATE|UNKNOWN_CA)")


class FetchError(Exception):
    def __init__(self, outcome: Outcome) -> None:
        super().__init__(outcome.detail or outcome.reason)
        self.outcome = outcome


def failure(reason: str, detail: str, transient: bool = False) -> FetchError:
    return FetchError(Outcome(reason, detail, failed=True, transient=transient))


def proxy_refusal(status: int) -> FetchError:
    remedy = "; give its login in http_proxy and https_proxy, as http://user:password@proxy:3128"
    return failure("proxy", f"the proxy answered HTTP {status}" + remedy * (status == 407))


def explain(error: Exception, host: str) -> FetchError:
    """Name the cause without quoting the library's message, which can hold request headers."""
    cause = error.os_error if isinstance(error, aiohttp.ClientConnectorError) else error
    match cause:
        case socket.gaierror():
            transient = cause.errno == socket.EAI_AGAIN
            return failure("dns", f"the name {host} could not be looked up", transient)
        case aiohttp.ConnectionTimeoutError():
            detail = f"{host} did not accept a connection within WSDLHUNTER_CONNECT_TIMEOUT"
            return failure("timeout", detail, True)
        case TimeoutError():
            return failure("timeout", f"{host} did not answer within DOWNLOAD_TIMEOUT", True)
        case _ if isinstance(error, aiohttp.ClientProxyConnectionError):
            return failure("proxy", "the proxy could not be reached", True)
        case aiohttp.ClientHttpProxyError():
            return proxy_refusal(cause.status)
        case OSError() if _CERTIFICATE_ALERT.search(str(cause)):
            return failure(
                "login",
                f"{host} wants a client certificate that it trusts; `certificate` in "
                "WSDLHUNTER_CREDENTIALS names one, which only a verified host gets",
            )
        case ssl.SSLError():
            why = getattr(cause, "verify_message", None) or getattr(cause, "reason", None)
            if why == "SSLV3_ALERT_HANDSHAKE_FAILURE":  # TLS 1.2 has no clearer way to say it.
                why = "it wants a client certificate, or a cipher that this OpenSSL lacks"
            return failure("tls", f"no TLS connection to {host}: {why or 'handshake failed'}")
        case ConnectionRefusedError():  # Its number differs on Windows.
            return failure("refused", f"{host} refused the connection", True)
        case aiohttp.ClientPayloadError():
            return failure("cut-off", "the body ended early", True)
        case aiohttp.ClientResponseError():
            return failure("bad-http", f"{host} did not answer in HTTP")
        case ValueError():
            return failure("bad-url", "the URL is malformed")
        case OSError(strerror=str(why)):
            return failure("connection", f"the connection to {host} failed: {why}", True)
    return failure("connection", f"{host} closed the connection without an answer", True)
