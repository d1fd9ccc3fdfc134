import json

import pytest

from agentkit.runs.redaction import Disclosure, Leak, find_leaks, scrub
from tests.support.reports import calls, calls_run

# In pieces, so that scanners do not take this file for a leak.
CREDENTIALS = [
    "ghp_" + "a1B2" * 9,
    "github_pat_" + "a1B2_" * 12,
    "sk-ant-api03-" + "a1B2" * 10,
    "AKIA" + "ABCD1234" * 2,
    "AIza" + "a1B2c" * 7,
    "glpat-" + "a1B2" * 5,
    "xoxb-" + "1234567890-" * 2 + "a1B2",
    "hf_" + "a1B2" * 9,
    "eyJ" + "a1B2" * 4 + ".eyJ" + "a1B2" * 4 + "." + "a1B2" * 4,
    "https://someone:" + "hunter22@example.invalid/x",
    "Authorization: Bearer " + "a1B2" * 6,
    "API_TOKEN=" + "a1B2" * 6,
    "-----BEGIN RSA " + "PRIVATE KEY-----\n" + "a1B2" * 16 + "\n-----END RSA PRIVATE KEY-----",
]


@pytest.mark.parametrize("secret", CREDENTIALS, ids=lambda secret: secret[:8])
def test_credentials_are_found_and_removed(secret):
    text = f"First line.\nThen {secret} came up."
    assert find_leaks(text) == [Leak("credential", 2)]
    assert find_leaks(scrub(text)) == []
    assert "a1B2" not in scrub(text)


@pytest.mark.parametrize(
    ("text", "scrubbed"),
    [
        ("in /home/someone/lib/src/A.agda:3", "in …/A.agda:3"),
        ("cd /Users/someone", "cd ~"),
        ("cd /home/someone && make", "cd ~ && make"),
        ("-i/home/someone/lib", "-i…/lib"),
        ("PATH=/opt/bin:/home/someone/bin", "PATH=…/bin:…/bin"),
        ("file:///home/someone/a.html", "file://…/a.html"),
        ("/root/lib/A.agda", "…/A.agda"),
        (r"C:\Users\someone\lib", r"~\lib"),
        ("/home/sömeone/lïb/A.agda", "…/A.agda"),
    ],
)
def test_home_paths_are_found_and_removed(text, scrubbed):
    assert find_leaks(text) == [Leak("home-path", 1)]
    assert scrub(text) == scrubbed


@pytest.mark.parametrize(
    "text",
    [
        "src/home/page.md and src/root/A.agda",
        "https://example.invalid/home/page/a",
        "~/lib/A.agda and ./src/A.agda and ../lib/A.agda",
        "_/_ and m / n and A /\\ B",
        "make check >/dev/null",
        "task-with-a-rather-long-name-of-many-words, sk-learn-is-a-library-with-hyphens",
        "API_TOKEN=$API_TOKEN and TOKEN=FILL",
        "sha256:" + "ab12" * 16,
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert (find_leaks(text), scrub(text)) == ([], text)


@pytest.mark.parametrize(
    "text",
    [
        "AWS_SECRET_ACCESS_KEY=" + "hush/" * 8,
        'export DB_PASSWORD="hush hush"',
        "aws_secret_access_key = hush" + "a1B2" * 9,
        "deploy --token hush" + "0f" * 16,
        "deploy --api-key=hush",
        "curl -s -u someone:hush https://example.invalid",
        "curl --user 'someone:hush' https://example.invalid",
        "Authorization: Basic hushc2VjcmV0==",
        "X-Api-Key: hush",
        "https://example.invalid/a?access_token=hush&page=2",
        '{"password": "hush"}',
        "/home/someone/My hush Proofs/src/A.agda",
        "/Users/Ann hush/lib (hush)/A.agda",
        "/home/someone/a\\ hush/A.agda",
    ],
)
def test_secrets_and_folders_leave_no_trace_in_content(text):
    assert "hush" not in scrub(text)
    run = calls_run(calls("check_file", arguments=json.dumps({"text": f"first\n{text}"})))
    (call,) = run.redacted(Disclosure(content=True)).log
    assert "hush" not in json.loads(call.arguments)["text"]


@pytest.mark.parametrize(
    "text", ["secret = refl", "token : Token", "sort -u a:b", "--token $TOKEN", "no_token = tt"]
)
def test_source_text_is_no_secret(text):
    assert scrub(text) == text
