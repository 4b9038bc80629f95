"""One request to a model, and the shape of the JSON that must come back."""

import base64
import hashlib
import io
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from markitai.options import Options
from markitai.passes.llm.replies import Answer, FromProse, Shape, read_reply
from markitai.pictures import open_picture

_LONGEST_SIDE = 2048  # providers scale larger pictures down, or refuse them
_PICTURE_TOKENS = 5000  # more than providers bill for a picture of that size


class Shot(NamedTuple):
    """A picture file, or the rows of it from `top` to `bottom`."""

    path: Path
    top: int = 0
    bottom: int | None = None


class Question(NamedTuple):
    instructions: str
    material: str  # what comes from the document, which is never part of the instructions
    shape: Mapping[str, Shape]
    from_prose: FromProse
    shots: tuple[Shot, ...] = ()
    max_tokens: int = 4096

    def key(self, models: str) -> str:
        digest = hashlib.sha256(json.dumps([models, self.instructions, self.material]).encode())
        for shot in self.shots:
            digest.update(f"{shot.top}-{shot.bottom}".encode() + shot.path.read_bytes())
        return digest.hexdigest()

    @property
    def most_input_tokens(self) -> int:
        """An upper bound, as a token is at least a byte."""
        text = self.instructions + self.material + json.dumps(json_schema(self.shape))
        return len(text.encode(errors="replace")) + _PICTURE_TOKENS * len(self.shots)

    def messages(self, options: Options) -> list[dict[str, Any]]:
        content: Any = self.material
        if self.shots:
            urls = (_data_url(shot, options) for shot in self.shots)
            content = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
            content.append({"type": "text", "text": self.material})
        return [
            {"role": "system", "content": self.instructions},
            {"role": "user", "content": content},
        ]

    def parse(self, reply: str) -> Answer:
        """Raises ValueError unless the reply can be understood."""
        return read_reply(reply, self.material, self.shape, self.from_prose)


def json_schema(shape: Shape) -> dict[str, Any]:
    if isinstance(shape, type):
        return {"type": "integer" if shape is int else "string"}
    if isinstance(shape, list):
        return {"type": "array", "items": json_schema(shape[0])}
    return {
        "type": "object",
        "properties": {name: json_schema(inner) for name, inner in shape.items()},
        "required": list(shape),
        "additionalProperties": False,
    }


def _data_url(shot: Shot, options: Options) -> str:
    from PIL import Image, ImageOps

    image = open_picture(shot.path.read_bytes(), options.limits.max_pixels)
    if shot.bottom is None:
        image.draft(None, (_LONGEST_SIDE, _LONGEST_SIDE))
        image = ImageOps.exif_transpose(image)
    else:
        image = image.crop((0, shot.top, image.width, shot.bottom))
    if image.mode.startswith("I;16"):
        image = image.point(lambda value: value / 256)
    image = image.convert("RGBA")
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    # Encoding afresh also keeps a photograph's location and other metadata at home.
    flat = Image.new("RGB", image.size, "white")
    flat.paste(image, mask=image)
    output = io.BytesIO()
    flat.save(output, "jpeg", quality=85)
    return "data:image/jpeg;base64," + base64.b64encode(output.getvalue()).decode()
