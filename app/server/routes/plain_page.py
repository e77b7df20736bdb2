"""The frame of the few pages that the server sends without Streamlit."""


def plain_page(html: str) -> str:
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Vocal Coach</title>
<body style="font: 1.2rem/1.5 system-ui; max-width: 40rem; margin: auto; padding: 0 1.5rem 1.5rem">
<h1>Vocal Coach</h1>
{html}
</html>
"""
