"""A host that is not loopback, a CA file and a DSN's `tls` each turn on real verification."""

import json
import os
import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from small_tables import cannot_run, edit_mapping, migrates, one_table

from fixture.db.settings import Settings
from fixture.db.tls import level
from fixture.sandbox.mysql import mysql_server

VERSION = os.environ.get("AC15_TEST_SERVER")
PEM = serialization.Encoding.PEM
HERE = x509.IPAddress(ip_address("127.0.0.1"))


class Authority:
    """It states no key usage, like one from `openssl req -x509`."""

    def __init__(self, folder, title):
        self.folder, self.path = folder, folder / f"{title}.pem"
        self._key = ec.generate_private_key(ec.SECP256R1())
        self._name = x509.Name.from_rfc4514_string(f"CN={title}")
        authority = x509.BasicConstraints(ca=True, path_length=None)
        self.path.write_bytes(self._sign(self._name, self._key, [authority]))

    def _sign(self, subject, key, critical):
        now = datetime.now(UTC)
        builder = x509.CertificateBuilder(
            self._name,
            subject,
            key.public_key(),
            x509.random_serial_number(),
            now - timedelta(days=2),
            now + timedelta(days=1),
        )
        for extension in (
            *critical,
            x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
            x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key()),
        ):
            builder = builder.add_extension(extension, extension in critical)
        return builder.sign(self._key, hashes.SHA256()).public_bytes(PEM)

    def issue(self, host=HERE):
        """Writes the server's key and certificate."""
        key = ec.generate_private_key(ec.SECP256R1())
        subject = x509.Name.from_rfc4514_string("CN=server")
        certificate = self._sign(subject, key, [x509.SubjectAlternativeName([host])])
        (self.folder / "server.pem").write_bytes(certificate)
        (self.folder / "server.key").write_bytes(
            key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        )


@pytest.fixture(scope="module")
def right(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("certificates"), "right")


@pytest.fixture(scope="module")
def tls_server(right):
    right.issue()
    files = {"ca": right.path.name, "cert": "server.pem", "key": "server.key"}
    options = [f"--ssl-{what}={right.folder / file}" for what, file in files.items()]
    with mysql_server(VERSION, options) as running:
        yield running


@pytest.fixture(scope="module")
def plain_server():
    with mysql_server(VERSION, ["--skip-ssl" if VERSION == "mariadb" else "--tls-version="]) as it:
        yield it


@pytest.fixture
def with_a_row(make_site):
    def make(*servers):
        site = make_site(*servers)
        one_table(site, "id INT PRIMARY KEY", rows="(1)")
        return site

    return make


def test_the_right_authority_gives_an_encrypted_run(with_a_row, tls_server, right):
    site = with_a_row(tls_server)
    site.target("CREATE USER strict@localhost IDENTIFIED BY '密码' REQUIRE SSL")
    site.target("GRANT ALL ON *.* TO strict@localhost")
    site.setenv(AC15_DB_SSL_CA=right.path, AC15_DB_USER="strict", AC15_DB_PASS="密码")
    assert migrates(site)["tables"][0]["target_rows"] == 1


@pytest.mark.parametrize("side", ["target", "legacy"])
def test_another_authority_is_refused_on_either_side(with_a_row, tls_server, right, side):
    site, wrong = with_a_row(tls_server), Authority(right.folder, "wrong")
    site.setenv(AC15_DB_SSL_CA=right.path, AC15_LEGACY_SSL_CA=right.path)
    site.setenv(**{"AC15_DB_SSL_CA" if side == "target" else "AC15_LEGACY_SSL_CA": wrong.path})
    message = cannot_run(site, "map")
    assert f"The {side} server" in message
    assert "certificate verify failed" in message
    assert site.target.contents() == {}


def test_a_certificate_for_another_host_is_refused(with_a_row, tls_server, right):
    site = with_a_row(tls_server)
    site.setenv(AC15_DB_SSL_CA=right.path)
    reload = "FLUSH SSL" if VERSION == "mariadb" else "ALTER INSTANCE RELOAD TLS"
    try:
        right.issue(x509.DNSName("other.example"))
        site.target(reload)
        assert "not valid for '127.0.0.1'" in cannot_run(site, "map")
    finally:
        right.issue()
        site.target(reload)
    assert site.target.contents() == {}


def test_a_server_without_tls_is_refused_and_is_sent_no_login(with_a_row, plain_server, right):
    site = with_a_row(plain_server)
    site.setenv(AC15_DB_SSL_CA=right.path, AC15_DB_PASS="wrong")
    message = cannot_run(site, "map")
    assert "SSL" in message
    assert "Access denied" not in message


def test_legacy_can_be_verified_while_the_target_has_no_tls(
    with_a_row, plain_server, tls_server, right
):
    site = with_a_row(plain_server, tls_server)
    site.setenv(AC15_LEGACY_SSL_CA=right.path)
    assert migrates(site)["tables"][0]["target_rows"] == 1


def test_a_cold_login_with_a_non_latin_password_needs_no_tls(with_a_row, plain_server):
    site = with_a_row(plain_server)
    site.target("CREATE USER cold@localhost IDENTIFIED BY '密码пароль'")
    site.target("GRANT ALL ON *.* TO cold@localhost")
    site.setenv(AC15_DB_USER="cold", AC15_DB_PASS="密码пароль")
    assert migrates(site)["tables"][0]["target_rows"] == 1


def test_a_file_that_is_no_certificate_is_named(with_a_row, tls_server, tmp_path):
    site = with_a_row(tls_server)
    (tmp_path / "empty.pem").touch()
    for path in (tmp_path / "absent.pem", tmp_path / "empty.pem", tmp_path):
        site.setenv(AC15_DB_SSL_CA=path)
        assert f"The CA file {path} cannot be used" in cannot_run(site, "map")


def test_a_plain_authority_is_accepted_where_python_is_strict(
    with_a_row, tls_server, right, monkeypatch
):
    lenient = ssl.create_default_context

    def as_from_3_13(**options):
        context = lenient(**options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", as_from_3_13)
    site = with_a_row(tls_server)
    site.setenv(AC15_DB_SSL_CA=right.path)
    site.passes("count")


def use_dsn(site, monkeypatch, tls):
    endpoint = site.server.endpoint
    monkeypatch.delenv("AC15_DB_PASS", raising=False)
    login = f"{endpoint.user}:{endpoint.password}"
    dsn = f"{login}@tcp({endpoint.host}:{endpoint.port})/db?parseTime=true&tls={tls}"
    (site.folder / "config").mkdir(exist_ok=True)
    (site.folder / "config/dev.json").write_text(json.dumps({"db": {"dsn": dsn}}))


def test_a_dsn_that_asks_for_tls_never_gets_plain_text(with_a_row, plain_server, monkeypatch):
    site = with_a_row(plain_server)
    for tls in ("true", "skip-verify"):
        use_dsn(site, monkeypatch, tls)
        assert "SSL is required" in cannot_run(site, "count")
    use_dsn(site, monkeypatch, "preferred")
    site.passes("count")


def test_a_dsn_trusts_the_systems_authorities_unless_a_file_is_given(
    with_a_row, tls_server, right, monkeypatch
):
    site = with_a_row(tls_server)
    use_dsn(site, monkeypatch, "skip-verify")
    site.passes("count")
    use_dsn(site, monkeypatch, "true")
    assert "certificate verify failed" in cannot_run(site, "count")
    site.setenv(SSL_CERT_FILE=right.path)
    site.passes("count")
    site.setenv(AC15_DB_SSL_CA=Authority(right.folder, "wrong").path)
    for tls in ("true", "skip-verify", "custom"):
        use_dsn(site, monkeypatch, tls)
        assert "certificate verify failed" in cannot_run(site, "count")


@pytest.fixture
def remote(monkeypatch):
    """Takes the loopback address for a listed host elsewhere, so that no other is connected to."""
    monkeypatch.setattr("fixture.db.guards.is_loopback", lambda _: False)
    monkeypatch.setattr("fixture.backfill.url.is_loopback", lambda _: False)

    def listed(site):
        edit_mapping(site, "[databases]\n", '[databases]\nhosts = ["127.0.0.1"]\n')
        return site

    return listed


def test_another_host_is_verified_unless_a_variable_waives_it(
    with_a_row, remote, plain_server, tls_server, right
):
    site = remote(with_a_row(tls_server, plain_server))
    said = cannot_run(site, "count")
    assert "certificate verify failed" in said
    assert "set AC15_DB_SSL_CA" in said and "AC15_DB_TLS=required" in said
    site.setenv(AC15_DB_SSL_CA=right.path)
    said = cannot_run(site, "count")
    assert "The legacy server" in said and "AC15_LEGACY_TLS=preferred" in said
    site.setenv(AC15_LEGACY_TLS="required")
    assert "SSL is required" in cannot_run(site, "count")
    site.setenv(AC15_LEGACY_TLS="preferred")
    site.passes("count")
    site.setenv(AC15_DB_SSL_CA="", AC15_DB_TLS="required")
    site.passes("count")
    site.setenv(AC15_DB_TLS="off")
    assert "AC15_DB_TLS must be verified, required or preferred" in cannot_run(site, "count")


def test_a_waiver_for_the_target_does_not_reach_a_legacy_on_another_host():
    env = {"AC15_DB_PASS": "", "AC15_DB_HOST": "new.invalid", "AC15_DB_TLS": "preferred"}
    assert level(Settings.from_env(env).legacy) == "preferred"
    env["AC15_LEGACY_HOST"] = "old.invalid"
    assert level(Settings.from_env(env).legacy) == "verified"


def test_a_backfill_verifies_another_host_too(with_a_row, remote, tls_server, postgres, right):
    site = with_a_row(tls_server)
    site.target("CREATE TABLE b (id INT PRIMARY KEY, n INT)")
    (site.folder / "b.toml").write_text(
        'format = 1\nname = "b"\ntable = "b"\nwhere = "n = 0"\nexpect = 0\n'
        'hosts = ["127.0.0.1"]\n[set]\nn = "1"'
    )
    for url in (postgres.url("postgres"), tls_server.url(site.target.name)):
        site.setenv(AC15_BACKFILL_URL=url.render_as_string(False))
        assert "set AC15_DB_SSL_CA" in cannot_run(site, "backfill", "plan", "b.toml")
    for option in ("ssl_key_password=x", "ssl_disabled=false"):
        site.setenv(
            AC15_BACKFILL_URL=f"{url.render_as_string(False)}{'&' if url.query else '?'}{option}"
        )
        assert "AC15_DB_TLS" in cannot_run(site, "backfill", "plan", "b.toml")
    site.setenv(AC15_BACKFILL_URL=url.render_as_string(False), AC15_DB_SSL_CA=right.path)
    site.passes("backfill", "plan", "b.toml")
    site.setenv(AC15_DB_SSL_CA="", AC15_DB_TLS="required")
    site.passes("backfill", "plan", "b.toml")
