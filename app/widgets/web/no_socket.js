// Streamlit's page stays empty if its WebSocket never opens. This says why, and what to do.
const PATIENCE_MS = 8000; // heuristic: a socket can hang without failing
const notice = document.createElement("div");
notice.id = "no_socket";
notice.setAttribute("role", "alert");
notice.style.cssText = "position: fixed; inset: 0; z-index: 2147483647; overflow: auto; padding: 1.5rem max(1.5rem, 50vw - 20rem); font: 1.1rem/1.5 system-ui; color: #1b2030; background: #fff";
notice.innerHTML = `<h1 style="font-size: 1.6rem">Vocal Coach cannot connect</h1>
  <p>This page loaded, but its live connection (a WebSocket) has not opened. It keeps trying.</p>
  ${location.protocol === "https:" ? '<p>On an iPhone or iPad, accepting the warning about the certificate may not be enough. <a href="/certificate">Install the certificate</a>, then come back and reload.</p>' : ""}
  <p>A VPN or a proxy can block it too. Turn yours off, or have it pass on WebSockets.</p>`;
let hasOpened = false;
window.WebSocket = new Proxy(WebSocket, {
  construct(Socket, given) {
    const socket = Reflect.construct(Socket, given);
    socket.addEventListener("open", () => {
      hasOpened = true;
      notice.remove();
    });
    setTimeout(() => hasOpened || notice.isConnected || document.body.append(notice), PATIENCE_MS);
    return socket;
  },
});
