"""The notes server of notes.mjs, built with the Python SDK. It prints its origin."""

import itertools
import socket
from typing import Annotated

import uvicorn
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field


class Note(BaseModel):
    id: str
    text: str


NoteId = Annotated[str, Field(description="The id that create_note returned.")]
server = MCPServer("notes", log_level="ERROR")
notes: dict[str, Note] = {}
numbers = itertools.count(1)


@server.tool(annotations=ToolAnnotations(read_only_hint=False, destructive_hint=False, idempotent_hint=False))
def create_note(text: Annotated[str, Field(description="What the note says.")]) -> Note:
    """Creates a note with this text. Use it when there is something to keep."""
    note = Note(id=f"n{next(numbers)}", text=text)
    notes[note.id] = note
    return note


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def list_notes(
    limit: Annotated[int, Field(description="How many.")] = 10,
    offset: Annotated[int, Field(description="Where to go on.")] = 0,
) -> list[Note]:
    """Lists the notes, up to limit. Use it when you need an id."""
    return list(notes.values())[offset:][:limit]


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def get_note(note_id: NoteId) -> Note:
    """Returns the note with this note_id. Use it when you know the id."""
    if note_id not in notes:
        raise ToolError("No note has that note_id.")
    return notes[note_id]


@server.tool(annotations=ToolAnnotations(read_only_hint=False, destructive_hint=True, idempotent_hint=False))
def delete_note(note_id: NoteId) -> Note:
    """Deletes the note with this note_id. Use it when it is stale."""
    return notes.pop(get_note(note_id).id)


listener = socket.create_server(("127.0.0.1", 0))
print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_level="error")).run([listener])
