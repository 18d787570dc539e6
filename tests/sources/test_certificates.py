"""Pages and searches from a server whose certificate is a company's own."""

import ssl
import sys
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from servers import Web

from ods_agent import Agent


@pytest.fixture
def company(tmp_path, monkeypatch):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=Company")
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    (tmp_path / "company.pem").write_bytes(certificate.public_bytes(pem))
    (tmp_path / "key.pem").write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("company.pem", "key.pem")
    server = Web()
    server.socket, server.url = context.wrap_socket(server.socket, True), server.url.replace("http", "https")
    server.page("/tides", "Tides", "The tide turns every six hours.")
    monkeypatch.setenv("ODS_SEARCH__SEARXNG_URL", server.url)
    for variable in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"):
        monkeypatch.delenv(variable, raising=False)
    with server:
        yield server


def errors(url):
    calls = {"fetch_page": {"url": f"{url}/tides", "fresh": True}, "search": {"query": "tide"}}
    return [Agent().run_skill(*call).error for call in calls.items()]


def test_a_certificate_is_trusted_once_its_file_is_named(company, monkeypatch):
    assert errors(company.url) == ["unreachable"] * 2
    monkeypatch.setenv("SSL_CERT_FILE", "company.pem")
    assert errors(company.url) == [None] * 2


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a test cannot add to the store")
def test_the_systems_certificates_are_trusted_for_their_own_names(company, monkeypatch):
    # OpenSSL's way to move the system's store. We are kept from seeing it, so that only the store can do the trusting.
    monkeypatch.setenv("SSL_CERT_FILE", "company.pem")
    monkeypatch.setattr("ods_agent.clients.http.own_certificates", lambda: None)
    monkeypatch.setenv("ODS_FETCH__ALLOW_NETWORKS", "127.0.0.0/8,::1/128")
    assert errors(company.url) == [None] * 2
    assert errors(company.url.replace("127.0.0.1", "localhost"))[0] == "unreachable"
