"""Rebuild `coach/listening/weights/song.onnx`: `python -m fitting.song`."""
