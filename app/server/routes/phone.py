"""The page that the QR code opens. It hands the secret over, and takes it off the screen."""

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from app.server.routes.plain_page import plain_page
from app.state.phone_owner import COOKIE, PATH
from app.state.server_run import server_run

_COOKIE_S = 30 * 24 * 60 * 60  # heuristic: a phone closes its browser unasked
_HEADERS = {"Cache-Control": "no-store"}
_CODE_HEADER = "X-Pairing-Code"  # another site's page cannot send a header of its own choosing
_PAGE = plain_page(f"""<main hidden>
<p>That code did not work: each works once, and only until the app stops. For a new one, open
<b>Sing from my phone</b> in the app on your computer.</p>
<p><a href="/">Go on as a visitor, with no journal</a></p>
</main>
<script>
async function pair() {{
  const headers = {{ "{_CODE_HEADER}": location.hash.replace(/[^\\w-]/g, "") }};
  history.replaceState(null, "", location.pathname);
  const reply = await fetch(location.pathname, {{ method: "POST", headers }}).catch(() => null);
  if (reply?.ok) location.replace("/");
  else document.querySelector("main").hidden = false;
}}
onhashchange = pair;
pair();
</script>""")


def _pair(request: Request) -> Response:
    if request.method != "POST":
        return HTMLResponse(_PAGE, headers=_HEADERS)
    if not (pairing := server_run().policy.pairing) or not server_run().policy.may_be_a_phone(
        request.headers
    ):
        return Response(status_code=403)
    cookie = pairing.redeem(request.headers.get(_CODE_HEADER, "").encode())
    reply = Response(status_code=204 if cookie or pairing.knows(request.cookies) else 403)
    if cookie:
        reply.set_cookie(COOKIE, cookie, _COOKIE_S, secure=True, httponly=True, samesite="strict")
    return reply


PHONE_ROUTE = Route(PATH, _pair, methods=["GET", "POST"])
