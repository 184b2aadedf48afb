"""The wire formats of four model APIs: how to read a request, refuse it, and answer it."""

import base64
import hashlib
import json
import uuid
import zlib
from dataclasses import dataclass

PROMPT, RESULT, ANSWER = "prompt", "tool result", "answer"
_PICTURE_STARTS = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"RIFF")


@dataclass
class Call:
    """A tool call. `namespace` is for tools that the OpenAI responses API offers in a group."""

    name: str
    arguments: dict
    namespace: str | None = None


class Refusal(Exception):
    """What the real API answers with status 400."""


def sign(thought):
    return base64.b64encode(hashlib.sha512(b"scripted " + thought.encode()).digest()).decode()


def seal(thought):
    """Unsearchable, as encrypted reasoning is, and with a checksum."""
    return base64.b64encode(zlib.compress(thought.encode())[::-1]).decode()


def unseal(blob):
    try:
        return zlib.decompress(base64.b64decode(blob, validate=True)[::-1]).decode()
    except (ValueError, zlib.error):
        raise Refusal("The encrypted content could not be verified.") from None


def pictures_in(value):
    """The base64 of each picture in a request. One that is no picture is refused."""
    if isinstance(value, list):
        for item in value:
            yield from pictures_in(item)
    elif isinstance(value, dict):
        if (data := _picture_data(value)) is not None:
            try:
                is_picture = base64.b64decode(data, validate=True).startswith(_PICTURE_STARTS)
            except ValueError:
                is_picture = False
            if not is_picture:
                raise Refusal("The image data does not represent a valid image.")
            yield data
        yield from pictures_in([item for key, item in value.items() if key != "tools"])


def _picture_data(block):
    if block.get("type") == "image":
        return block.get("source", {}).get("data", "")
    if block.get("type") == "input_image":
        return block.get("image_url", "").partition(";base64,")[2]
    if block.get("mimeType", "").startswith("image/"):
        return block.get("data", "")
    return None


def _id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


def _pieces(text):
    return [text[start : start + 5] for start in range(0, len(text), 5)]


def _parts(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def _text(content):
    return "\n".join(part.get("text", "") for part in _parts(content))


class Anthropic:
    def turns(self, body):
        for message in body["messages"]:
            kinds = [part["type"] for part in _parts(message["content"])]
            if "tool_result" in kinds:
                yield RESULT, json.dumps(message["content"], ensure_ascii=False)
            elif message["role"] == "user":
                yield PROMPT, _text(message["content"])
            elif message["role"] == "assistant" and "tool_use" not in kinds:
                yield ANSWER, _text(message["content"])

    def reasoning(self, body):
        blocks = [block for message in body["messages"] for block in _parts(message["content"])]
        calls = {block["id"] for block in blocks if block["type"] == "tool_use"}
        if calls != {block["tool_use_id"] for block in blocks if block["type"] == "tool_result"}:
            raise Refusal("Each `tool_use` block must have a corresponding `tool_result` block")
        for block in blocks:
            if block["type"] == "text" and not block["text"]:
                raise Refusal("text content blocks must be non-empty")
            if block["type"] == "thinking":
                if block.get("signature") != sign(block.get("thinking", "")):
                    raise Refusal("Invalid `signature` in `thinking` block")
                yield block["thinking"]

    def whole(self, body, step, thought):
        content = [{"type": "thinking", "thinking": thought, "signature": sign(thought)}]
        content = content if thought else []
        if isinstance(step, Call):
            call = {"type": "tool_use", "id": _id("toolu"), "name": step.name}
            content.append(call | {"input": step.arguments})
        else:
            content.append({"type": "text", "text": step})
        return {
            "id": _id("msg"),
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "content": content,
            "stop_reason": "tool_use" if isinstance(step, Call) else "end_turn",
            "usage": {"input_tokens": 50, "output_tokens": 10},
        }

    def stream(self, body, step, thought):
        message = self.whole(body, step, thought)
        yield {"type": "message_start", "message": message | {"content": [], "stop_reason": None}}
        for index, block in enumerate(message["content"]):
            empty, deltas = self._split(block)
            yield {"type": "content_block_start", "index": index, "content_block": block | empty}
            for delta in deltas:
                yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        stop = {"stop_reason": message["stop_reason"]}
        yield {"type": "message_delta", "delta": stop, "usage": message["usage"]}
        yield {"type": "message_stop"}

    def _split(self, block):
        kind = block["type"]
        if kind == "tool_use":
            pieces = _pieces(json.dumps(block["input"]))
            return {"input": {}}, [{"type": "input_json_delta", "partial_json": p} for p in pieces]
        deltas = [{"type": f"{kind}_delta", kind: piece} for piece in _pieces(block[kind])]
        if kind == "text":
            return {"text": ""}, deltas
        signature = {"type": "signature_delta", "signature": block["signature"]}
        return {"thinking": "", "signature": ""}, [*deltas, signature]


class OpenAIResponses:
    def turns(self, body):
        for item in body["input"]:
            if item.get("type", "").endswith("_output"):
                yield RESULT, json.dumps(item.get("output"), ensure_ascii=False)
            elif item.get("role") in ("user", "assistant"):
                yield PROMPT if item["role"] == "user" else ANSWER, _text(item["content"])

    def reasoning(self, body):
        for item in body["input"]:
            if item.get("type") != "reasoning":
                continue
            if item.get("encrypted_content") is not None:
                yield unseal(item["encrypted_content"])
            elif item.get("id") and body.get("store") is False:
                raise Refusal(f"Item with id '{item['id']}' not found: `store` is false.")

    def whole(self, body, step, thought):
        output = []
        if thought:
            item = {"type": "reasoning", "id": _id("rs"), "encrypted_content": seal(thought)}
            output.append(item | {"summary": [{"type": "summary_text", "text": "Thinking."}]})
        if isinstance(step, Call):
            item = {"type": "function_call", "id": _id("fc"), "call_id": _id("call")}
            item |= {"name": step.name, "arguments": json.dumps(step.arguments)}
            output.append(item | ({"namespace": step.namespace} if step.namespace else {}))
        else:
            item = {"type": "message", "id": _id("msg"), "role": "assistant"}
            output.append(item | {"content": [{"type": "output_text", "text": step}]})
        usage = {"input_tokens": 50, "output_tokens": 10, "total_tokens": 60}
        return {"id": _id("resp"), "status": "completed", "output": output, "usage": usage}

    def stream(self, body, step, thought):
        response = self.whole(body, step, thought)
        yield {"type": "response.created", "response": {"id": response["id"]}}
        for index, item in enumerate(response["output"]):
            place = {"output_index": index, "item_id": item["id"]}
            if item["type"] == "message":
                yield {"type": "response.output_item.added", "item": item | {"content": []}} | place
                for piece in _pieces(step):
                    yield {"type": "response.output_text.delta", "delta": piece} | place
            yield {"type": "response.output_item.done", "item": item} | place
        yield {"type": "response.completed", "response": response}


class OpenAIChat:
    def turns(self, body):
        kinds = {"user": PROMPT, "tool": RESULT, "assistant": ANSWER}
        for message in body["messages"]:
            if message["role"] in kinds and not message.get("tool_calls"):
                yield kinds[message["role"]], _text(message["content"])

    def reasoning(self, body):
        return []

    def whole(self, body, step, thought):
        message, reason = {"role": "assistant", "content": step}, "stop"
        if isinstance(step, Call):
            function = {"name": step.name, "arguments": json.dumps(step.arguments)}
            call = {"index": 0, "id": _id("call"), "type": "function", "function": function}
            message, reason = message | {"content": None, "tool_calls": [call]}, "tool_calls"
        choice = {"index": 0, "message": message, "finish_reason": reason}
        return {"id": _id("chatcmpl"), "model": body["model"], "choices": [choice]}

    def stream(self, body, step, thought):
        reply = self.whole(body, step, thought)
        (choice,) = reply["choices"]
        message = choice["message"]
        for delta in [message | {"content": p} for p in _pieces(message["content"] or "")]:
            yield reply | {"choices": [{"index": 0, "delta": delta}]}
        last = {"index": 0, "delta": message | {"content": None}}
        yield reply | {"choices": [last | {"finish_reason": choice["finish_reason"]}]}


class Gemini:
    def turns(self, body):
        for content in body["contents"]:
            fields = {field for part in content["parts"] for field in part}
            if "functionResponse" in fields:
                yield RESULT, json.dumps(content["parts"], ensure_ascii=False)
            elif "functionCall" not in fields:
                yield PROMPT if content["role"] == "user" else ANSWER, _text(content["parts"])

    def reasoning(self, body):
        for part in (part for content in body["contents"] for part in content["parts"]):
            # The API documents this value for calls whose signature is not at hand.
            if part.get("thoughtSignature") not in (None, "skip_thought_signature_validator"):
                yield unseal(part["thoughtSignature"])

    def whole(self, body, step, thought):
        return self._reply(self._parts(step, thought, lambda text: [text]), finishReason="STOP")

    def stream(self, body, step, thought):
        *parts, last = self._parts(step, thought, _pieces)
        yield from (self._reply([part]) for part in parts)
        yield self._reply([last], finishReason="STOP")

    def _parts(self, step, thought, split):
        if isinstance(step, Call):
            parts = [{"functionCall": {"name": step.name, "args": step.arguments}}]
        else:
            parts = [{"text": piece} for piece in split(step)]
        if thought:
            parts[-1]["thoughtSignature"] = seal(thought)
            parts.insert(0, {"thought": True, "text": f"**Thinking** {thought}"})
        return parts

    def _reply(self, parts, **ending):
        usage = {"promptTokenCount": 50, "candidatesTokenCount": 10, "totalTokenCount": 60}
        candidate = {"content": {"role": "model", "parts": parts}, **ending}
        return {"candidates": [candidate], "usageMetadata": usage}


BY_ROUTE_ENDING = {
    "/messages": Anthropic(),
    "/responses": OpenAIResponses(),
    "/chat/completions": OpenAIChat(),
    ":generateContent": Gemini(),
    ":streamGenerateContent": Gemini(),
}
