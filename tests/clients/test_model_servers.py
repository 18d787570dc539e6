"""Connections to a model's server, and what particular servers need."""

import json
import ssl
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from itertools import pairwise

import pytest
import servers
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from pages import QUESTION
from servers import Response, completion, event, refusal, stream, streamed

from ods_agent import Agent, OdsError
from ods_agent.clients.chat import ChatClient, Wishes
from ods_agent.clients.model import Model
from ods_agent.clients.presets import endpoint_for
from ods_agent.core.config import load_settings
from ods_agent.core.steps import Recorder
from ods_agent.core.threads import side_by_side


def say(client=None):
    client = client or ChatClient(load_settings())
    return client.complete("scripted", [{"role": "user", "content": "Hello."}], Wishes(300)).text


def speaker():
    settings = load_settings()
    return Model(lambda: ChatClient(settings), settings, Recorder())


def test_no_key_or_header_follows_a_redirect_to_another_server(model, web, monkeypatch):
    monkeypatch.delenv("ODS_MODEL__BASE_URL")
    monkeypatch.setenv("OPENAI_BASE_URL", web.url)
    for name in ("ORG_ID", "PROJECT_ID", "API_KEY", "ADMIN_KEY"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: private")
    web.route("/chat/completions", status=307, headers={"Location": "/moved"})
    web.route("/moved", status=307, headers={"Location": f"{model.base_url}/chat/completions"})
    assert say() == "Hello from the model."
    assert [str(request.headers).count("private") for request in web.requests + model.requests] == [4, 4, 0]


def test_openais_variables_cannot_spoil_a_call_to_another_server(model, monkeypatch):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: 研究\nUser-Agent: private")
    assert (say(), "private" in str(model.requests[0].headers)) == ("Hello from the model.", False)


@pytest.mark.slow
def test_the_package_is_not_imported_until_a_model_is_called(model):
    code = "import sys, ods_agent.agent as a; a.Agent(); sys.exit('openai' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.slow
def test_a_call_loads_none_of_the_packages_types_but_they_work_for_whoever_wants_them(model):
    code = """if True:
        import sys, ods_agent
        assert ods_agent.Agent().route("When does SQLite checkpoint?").decided_by == "model"
        assert "openai.types.responses.response" not in sys.modules
        from openai.types import Batch
        import openai
        assert openai.types.Batch is Batch and openai.types.chat.ChatCompletion and not hasattr(openai.types, "Nope")
        assert openai.types.responses.Response and openai.OpenAI(api_key="none").responses
    """
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_calls_share_one_connection(model):
    ports = set()

    class KeptAlive(Response):
        def send(self, handler):
            ports.add(handler.client_address[1])
            handler.protocol_version, handler.close_connection = "HTTP/1.1", False
            pieces = [event("Hi.", "stop"), b"data: [DONE]\n\n", b""]
            chunks = (b"%x\r\n%s\r\n" % (len(piece), piece) for piece in pieces)
            Response(chunks, headers={"Transfer-Encoding": "chunked"}).send(handler)

    model.defaults["text"], client = KeptAlive(), ChatClient(load_settings())
    assert ([say(client) for _ in range(3)], len(ports)) == (["Hi."] * 3, 1)


def test_a_server_that_lingers_after_its_reply_is_not_waited_for(model):
    def events():
        yield event("Hi.", "stop") + b"data: [DONE]\n\n"
        model.closing.wait()

    model.queue(stream(events()))
    began = time.monotonic()
    assert (say(), time.monotonic() - began < 20) == ("Hi.", True)


def test_a_companys_certificate_is_trusted_once_it_is_named(tmp_path, monkeypatch):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=Company")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False)
    pem, file = serialization.Encoding.PEM, tmp_path / "company.pem"
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    file.write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem) + secret)
    context, server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), servers.Model()
    context.load_cert_chain(file)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    for variable in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("ODS_MODEL__BASE_URL", server.base_url.replace("http:", "https:"))
    with server:
        with pytest.raises(OdsError, match=r"not trusted here.*SSL_CERT_FILE"):
            say()
        monkeypatch.setenv("SSL_CERT_FILE", str(file))
        assert say() == "Hello from the model."


@pytest.mark.parametrize(
    "said", [{"message": "limit: 20\nPlease retry in 0.05s."}, {"message": "No", "details": [{"retryDelay": "0.05s"}]}]
)
def test_a_wait_that_is_named_only_in_the_body_is_kept(model, monkeypatch, said):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    model.queue(Response([{"error": {"code": 429, **said}}], 429))
    assert (say(), waits) == ("Hello from the model.", [0.05])


def test_a_model_that_is_loading_is_waited_for(model):
    model.queue(*[Response({"error": {"message": "Loading model"}}, 503, {"Retry-After": "0.01"})] * 8)
    assert say() == "Hello from the model."


@pytest.mark.parametrize(("preset", "refused"), [("vllm", 1), ("anthropic", 0)])
def test_claude_still_gets_schemas_though_it_refuses_their_bounds(model, monkeypatch, preset, refused):
    monkeypatch.setenv("ODS_MODEL__PRESET", preset)
    answer = model.routes["/v1/chat/completions"]
    model.route("/v1/chat/completions", lambda r: refusal(400, "Bad") if b"maxItems" in r.body else answer(r))
    assert Agent().ask(QUESTION).warnings == []
    assert model.kinds == ["PlanReply"] * refused + ["PlanReply", "AssessmentReply", "text", "ReviewReply"]


def test_ollamas_calls_wait_their_turn_outside_their_timeout(model, monkeypatch):
    monkeypatch.setenv("ODS_MODEL__PRESET", "ollama")
    arrivals, client = [], ChatClient(load_settings())
    model.defaults["text"] = lambda request: arrivals.append(time.monotonic()) or time.sleep(0.05) or "Hi."
    assert side_by_side(say, [client] * 3) == ["Hi."] * 3
    assert all(later - earlier >= 0.05 for earlier, later in pairwise(arrivals))


def test_ollama_is_never_sent_more_than_its_window(model, monkeypatch):
    monkeypatch.setenv("ODS_MODEL__PRESET", "ollama")
    model.queue(completion("字" * 1000, "length", prompt_tokens=3000))
    assert (speaker().write("问" * 3000).is_whole, len(model.requests)) == (False, 1)
    with pytest.raises(OdsError, match="OLLAMA_CONTEXT_LENGTH"):
        speaker().ask("问" * 5000)
    assert len(model.requests) == 1


def test_a_model_that_ignores_ollamas_no_thinking_is_asked_for_little(model, monkeypatch):
    monkeypatch.setenv("ODS_MODEL__PRESET", "ollama")
    model.queue(streamed(completion("<think>Hmm.", "length").body))
    assert speaker().ask("Hello.") == "Hello from the model."
    assert [request.json["reasoning_effort"] for request in model.requests] == ["none", "low"]


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1", "gpu.test"])
def test_ollama_is_known_by_its_port(monkeypatch, host):
    monkeypatch.setenv("ODS_MODEL__BASE_URL", f"http://{host}:11434/v1")
    assert speaker().window == 4096


@pytest.mark.parametrize(
    ("given", "resource", "key"),
    [
        ("https://ours.openai.azure.com", "", "azure-key"),
        ("", "https://ours.openai.azure.com/", "azure-key"),
        ("https://ours.openai.azure.com/openai/v1", "https://theirs.openai.azure.com", "none"),
    ],
)
def test_azures_key_belongs_with_one_resource(monkeypatch, given, resource, key):
    variables = {"ODS_MODEL__BASE_URL": given, "AZURE_OPENAI_ENDPOINT": resource, "AZURE_OPENAI_API_KEY": "azure-key"}
    for name, value in (variables | {"ODS_MODEL__PRESET": "azure"}).items():
        monkeypatch.setenv(name, value)
    endpoint = endpoint_for(load_settings().model)
    assert (endpoint.base_url, endpoint.key) == ("https://ours.openai.azure.com/openai/v1", key)


def test_an_address_with_a_query_is_refused_with_the_form_to_use(model, monkeypatch):
    monkeypatch.setenv("ODS_MODEL__BASE_URL", f"{model.url}/openai/deployments/x?api-version=2024-10-21")
    with pytest.raises(OdsError, match="/openai/v1"):
        Agent().ask(QUESTION)
    assert model.requests == []


def test_init_needs_azures_address_and_names_its_key(ods):
    flags = ["init", "--preset", "azure", "--model", "mine", "--json"]
    assert "--base-url" in ods(*flags, status=2).stderr
    assert "AZURE_OPENAI_API_KEY" in json.dumps(ods(*flags, "--base-url", "https://ours.openai.azure.com").json)
