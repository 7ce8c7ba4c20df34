"""What each translation service is sent, and what it answers. No I/O."""

import logging
from dataclasses import dataclass, field
from typing import Any, Protocol

from eroute.config.translators import ChatSpec, DeepLSpec, LibreTranslateSpec, RemoteSpec
from eroute.inference.translators.tags import fill_prompt, language_of

log = logging.getLogger(__name__)

# Both services know Norwegian as Bokmål and Filipino as Tagalog.
_SERVICE_CODES = {"no": "nb", "fil": "tl"}


@dataclass(frozen=True, repr=False)
class Request:
    url: str
    body: dict[str, Any]
    headers: dict[str, str] = field(default_factory=dict)


class WireFormat(Protocol):
    title: str
    batch_size: int

    def request(self, texts: list[str], language: str, key: str | None) -> Request: ...

    def read(self, reply: Any) -> list[str | None]:
        """None for a text that was refused or cut off. Raises if the reply has another shape."""


def _service_code(language: str) -> str:
    code = language_of(language).code
    return _SERVICE_CODES.get(code, code)


class LibreTranslate:
    title = "LibreTranslate"

    def __init__(self, spec: LibreTranslateSpec) -> None:
        self._url = spec.url
        self.batch_size = spec.batch_size

    def request(self, texts: list[str], language: str, key: str | None) -> Request:
        source = _service_code(language)
        if source == "zh" and language_of(language).script == "Hant":
            source = "zt"
        body = {"q": texts, "source": source, "target": "en", "format": "text"}
        return Request(f"{self._url}/translate", body | {"api_key": key} if key else body)

    def read(self, reply: Any) -> list[str | None]:
        if not isinstance(translations := reply["translatedText"], list):
            raise TypeError("A list was sent, so a list is due")
        return translations


class DeepL:
    title = "DeepL"
    # A character takes at most 6 bytes of JSON, so this many beginnings fit DeepL's 128 KiB.
    batch_size = 20

    def __init__(self, spec: DeepLSpec) -> None:
        self._url = spec.url

    def request(self, texts: list[str], language: str, key: str | None) -> Request:
        usual = "https://api-free.deepl.com" if str(key).endswith(":fx") else "https://api.deepl.com"
        return Request(
            f"{self._url or usual}/v2/translate",
            {"text": texts, "source_lang": _service_code(language).upper(), "target_lang": "EN-US"},
            {"Authorization": f"DeepL-Auth-Key {key}"},
        )

    def read(self, reply: Any) -> list[str | None]:
        return [translation["text"] for translation in reply["translations"]]


class Chat:
    # Each text is a conversation of its own, so that no text can steer another's translation.
    batch_size = 1

    def __init__(self, spec: ChatSpec) -> None:
        self._spec = spec
        self.title = f"{spec.model} (chat)"

    def request(self, texts: list[str], language: str, key: str | None) -> Request:
        spec, [text] = self._spec, texts
        messages = [
            {"role": "system", "content": fill_prompt(spec.prompt, language)},
            {"role": "user", "content": text},
        ]
        decoding = (
            {"max_completion_tokens": spec.max_tokens}
            if spec.reasoning
            else {"max_tokens": spec.max_tokens, "temperature": 0}
        )
        return Request(
            f"{spec.url}/chat/completions",
            {"model": spec.model, "messages": messages, **decoding},
            {"Authorization": f"Bearer {key}"} if key else {},
        )

    def read(self, reply: Any) -> list[str | None]:
        choice = reply["choices"][0]
        finish, message = choice["finish_reason"], choice["message"]
        if finish == "length":
            log.warning("%s was cut off at max_tokens; the text counts as untranslatable", self.title)
        elif finish != "stop" or message.get("refusal"):
            log.warning("%s refused a text, which counts as untranslatable", self.title)
        else:
            return [message["content"]]
        return [None]


def wire_format(spec: RemoteSpec) -> WireFormat:
    if isinstance(spec, LibreTranslateSpec):
        return LibreTranslate(spec)
    return DeepL(spec) if isinstance(spec, DeepLSpec) else Chat(spec)
