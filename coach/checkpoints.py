"""Open weights on this machine: whether they can run, where they lie, and fetching them."""

from importlib.util import find_spec
from pathlib import Path

from coach.errors import UnreachedError
from coach.installing import install_command, requirements_of

INSTALL = f"Install the local extra: {install_command(*requirements_of('local'))}"


def is_installed() -> bool:
    return all(find_spec(name) for name in ("torch", "transformers", "accelerate"))


def local_source(model: str) -> str:
    """Its folder once it is here, so that loading it asks nothing of the network; else its name."""
    return str(folder_of(model) or model)


def is_downloaded(model: str) -> bool:
    return folder_of(model) is not None


def folder_of(model: str, index: str = "config.json") -> Path | None:
    """None unless all of its weights are here. `index` is a file that its repository holds."""
    folder = Path(model).expanduser()
    if not folder.is_dir():
        from huggingface_hub import try_to_load_from_cache

        try:
            config = try_to_load_from_cache(model, index)
        except ValueError:
            return None
        if not isinstance(config, str):
            return None
        folder = Path(config).parent
    shards = list(folder.glob("*.safetensors"))
    # Shards are named "…-00001-of-00005"; an interrupted download leaves some out.
    _, numbered, total = shards[0].stem.rpartition("-of-") if shards else ("", "", "")
    whole = shards and (not numbered or not total.isdigit() or len(shards) >= int(total))
    return folder if whole else None


def download(model: str) -> None:
    """Fetch a checkpoint without loading it."""
    from huggingface_hub import snapshot_download

    try:
        snapshot_download(model, ignore_patterns=["*.bin", "*.h5", "*.msgpack", "*.onnx"])
    except Exception as error:  # the hub raises too many kinds to list
        raise UnreachedError(f"{model} could not be downloaded: {gist(error)}") from None


def gist(error: Exception) -> str:
    if isinstance(error, MemoryError) or "out of memory" in str(error).lower():
        return "there is not enough memory. Try a shorter span, or serve a quantised copy."
    return (str(error).strip().splitlines() or [type(error).__name__])[0]
