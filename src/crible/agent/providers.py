"""The chosen provider's client, which alone is imported, and its failures in plain words."""

from urllib.parse import urlsplit

from pydantic_ai import exceptions
from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings

from crible.agent.choice import KEY_VARIABLES, ModelChoice
from crible.masking import MASK, mask
from crible.text import shorten

MAX_RETRIES = 2
MAX_REASON_CHARS = 160

# A client that is given no key takes one from the environment, and would send it to any address.
_NO_KEY = "none"


def connect(choice: ModelChoice) -> Model:
    key, url = choice.key or _NO_KEY, choice.url or None
    if choice.provider == "google":
        from pydantic_ai.models.google import GoogleModel
        from pydantic_ai.providers.google import GoogleProvider

        return GoogleModel(choice.name, provider=GoogleProvider(api_key=key, base_url=url))
    if choice.provider == "anthropic":
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        return AnthropicModel(choice.name, provider=AnthropicProvider(api_key=key, base_url=url))
    return _openai(choice, key)


def _openai(choice: ModelChoice, key: str) -> Model:
    """OpenAI's own service prefers its Responses API. Servers that imitate it have only chat."""
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel

    if not choice.url:
        from pydantic_ai.providers.openai import OpenAIProvider

        kind = OpenAIResponsesModel if choice.provider == "openai" else OpenAIChatModel
        return kind(choice.name, provider=OpenAIProvider(api_key=key))
    url = choice.url if urlsplit(choice.url).path else f"{choice.url}/v1"
    if choice.provider == "ollama":
        from pydantic_ai.providers.ollama import OllamaProvider

        return OpenAIChatModel(choice.name, provider=OllamaProvider(url, key))
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    server = OpenAICompatibleProvider(choice.provider, base_url=url, api_key=key)
    return OpenAIChatModel(choice.name, provider=server)


def request_settings(choice: ModelChoice, max_tokens: int) -> ModelSettings:
    settings = ModelSettings(max_tokens=max_tokens, max_retries=MAX_RETRIES)
    if choice.provider not in KEY_VARIABLES:  # Hosted reasoning models refuse a temperature.
        settings["temperature"] = 0
    return settings


def explain(error: Exception, choice: ModelChoice) -> str:
    """One line: what went wrong, and what to do where that is known."""
    status = error.status_code if isinstance(error, exceptions.ModelHTTPError) else None
    if isinstance(error, exceptions.ModelAuthenticationError) or status in (401, 403):
        return f"the key was refused. Check {KEY_VARIABLES.get(choice.provider, 'the server')}"
    if isinstance(error, exceptions.ModelNotFoundError) or status == 404:
        return "there is no such model, or no longer. Choose another: CRIBLE_MODEL=PROVIDER:MODEL"
    if status == 429:
        return "the provider's rate limit or quota is reached (HTTP 429). Try again later"
    if isinstance(error, exceptions.ModelContextWindowExceededError):
        return "the evidence does not fit in the model's context"
    if isinstance(error, exceptions.OutputTokenLimitExceeded):
        return "its reply reached the cap on tokens (CRIBLE_AGENT_MAX_REPLY_TOKENS)"
    if isinstance(error, exceptions.ModelConnectionError):
        return "the connection to the provider failed or broke off"
    said = str(error).replace(choice.key, MASK) if choice.key else str(error)
    return shorten(mask(" ".join(said.split())), MAX_REASON_CHARS) or type(error).__name__
