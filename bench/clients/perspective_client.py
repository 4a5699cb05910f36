"""Checks a server with google-api-python-client, used as for Perspective. It takes the server's URL and a key."""

import json
import sys

from googleapiclient import discovery
from googleapiclient.errors import HttpError
from googleapiclient.http import HttpRequest

URL, KEY = sys.argv[1:]
ABUSE, KIND, BENGALI = "what a fucking idiot", "बहुत अच्छा गाना है 😀", "আমি ভাল আছি"


def connect(key: str) -> discovery.Resource:
    return discovery.build(
        "commentanalyzer",
        "v1alpha1",
        developerKey=key,
        discoveryServiceUrl=f"{URL}/$discovery/rest?version=v1alpha1",
        static_discovery=False,
    )


def analysis(client: discovery.Resource, text: str, attribute: str = "TOXICITY", spans: bool = False) -> HttpRequest:
    body = {"comment": {"text": text}, "requestedAttributes": {attribute: {}}, "languages": ["en"], "spanAnnotations": spans}
    request = client.comments().analyze(body=body)
    assert request.uri.startswith(URL + "/"), request.uri
    return request


def refusal(request: HttpRequest) -> HttpError:
    try:
        answer = request.execute()
    except HttpError as error:
        return error
    raise AssertionError(f"no error, but {answer}")


def main() -> None:
    client = connect(KEY)
    assert analysis(client, ABUSE).execute()["attributeScores"]["TOXICITY"]["summaryScore"]["value"] > 0.9

    text = f"{KIND}. {ABUSE}"
    calm, rude = analysis(client, text, spans=True).execute()["attributeScores"]["TOXICITY"]["spanScores"]
    assert calm["score"]["value"] < 0.5 < rude["score"]["value"]
    assert text.encode("utf-16-le")[2 * rude["begin"] : 2 * rude["end"]].decode("utf-16-le") == ABUSE

    for request, kind in [
        (analysis(client, ""), "COMMENT_EMPTY"),
        (analysis(client, "a" * 20481), "COMMENT_TOO_LONG"),
        (analysis(client, BENGALI), "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"),
        (analysis(client, KIND, "FLIRTATION"), "INVALID_REQUEST"),
    ]:
        error = refusal(request)
        assert (error.status_code, json.loads(error.content)["error"]["status"]) == (400, "INVALID_ARGUMENT"), error
        assert error.error_details[0]["errorType"] == kind, error
    assert refusal(analysis(connect("a-wrong-key"), KIND)).status_code == 401

    suggestion = {"comment": {"text": KIND}, "attributeScores": {"TOXICITY": {"summaryScore": {"value": 0}}}}
    assert client.comments().suggestscore(body=suggestion | {"clientToken": "7"}).execute()["clientToken"] == "7"

    answers = {}
    batch = client.new_batch_http_request(lambda name, answer, error: answers.update({name: error or answer}))
    for name, text in {"rude": ABUSE, "calm": KIND, "empty": ""}.items():
        batch.add(analysis(client, text), request_id=name)
    batch.execute()
    assert answers["rude"] == analysis(client, ABUSE).execute(), answers
    assert answers["calm"] == analysis(client, KIND).execute(), answers
    assert answers["empty"].status_code == 400, answers


if __name__ == "__main__":
    main()
