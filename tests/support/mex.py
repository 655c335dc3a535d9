"""Answers of WS-MetadataExchange."""


def metadata(*sections):
    inside = "".join(f"<m:MetadataSection>{each}</m:MetadataSection>" for each in sections)
    return (
        '<e:Envelope xmlns:e="http://www.w3.org/2003/05/soap-envelope"><e:Body>'
        f'<m:Metadata xmlns:m="http://schemas.xmlsoap.org/ws/2004/09/mex">{inside}</m:Metadata>'
        "</e:Body></e:Envelope>"
    )
