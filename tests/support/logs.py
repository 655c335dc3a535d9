"""Lines of an Apache access log."""


def logged(
    target,
    method="POST",
    host="erp.example:80",
    client="10.1.1.9",
    status=200,
    agent="Java/17",
    day=2,
):
    time = f"[{day:02}/Mar/2026:08:00:00 +0000]"
    return f'{host} {client} - - {time} "{method} {target} HTTP/1.1" {status} 5 "-" "{agent}"\n'.lstrip()  # noqa: E501
