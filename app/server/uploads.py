"""Holds a visitor's uploads to their share. Streamlit limits each file, but not how many."""

import asyncio

from starlette.exceptions import HTTPException
from starlette.types import Message, Receive

from app.jobs.shares import Share
from app.state import streamlit_internals
from app.state.server_run import server_run


class Upload:
    """It counts while it arrives, and then until its page collects it."""

    def __init__(self, share: Share, session: str, file_id: str, receive: Receive) -> None:
        self.share, self._session, self._file_id, self._receive = share, session, file_id, receive
        self._received_bytes, self._is_arriving = 0, True
        self._dropped = asyncio.Event()
        server_run().arrivals.add(self)

    @property
    def held_bytes(self) -> int:
        if self._is_arriving:
            return self._received_bytes
        return streamlit_internals.upload_bytes(self._session, self._file_id)

    async def receive(self) -> Message:
        """Also ends a wait on a sender who has stalled, or the memory would not come back."""
        coming = asyncio.ensure_future(self._receive())
        dropped = asyncio.ensure_future(self._dropped.wait())
        try:
            await asyncio.wait([coming, dropped], return_when=asyncio.FIRST_COMPLETED)
        finally:
            coming.cancel()
            dropped.cancel()
        if self._dropped.is_set():
            raise HTTPException(503, "This upload had to make room for others. Try again.")
        size_bytes = len(coming.result().get("body", b""))
        server_run().arrivals.make_room(self, size_bytes)
        self._received_bytes += size_bytes
        return coming.result()

    def end(self) -> None:
        self._is_arriving = False
        waiting = server_run().uncollected_uploads
        waiting[self._session, self._file_id] = self
        for name in [name for name, each in waiting.items() if not each.held_bytes]:
            del waiting[name]

    def drop(self) -> None:
        self._received_bytes = 0
        self._dropped.set()
        streamlit_internals.drop_upload(self._session, self._file_id)
