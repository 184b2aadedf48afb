"""What a receipt holds."""

from typing import Any

Receipt = dict[str, Any]
