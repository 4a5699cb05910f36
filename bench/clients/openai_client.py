"""Checks a server with OpenAI's SDK for Python. It takes the server's URL and a key."""

import sys

import openai

URL, KEY = sys.argv[1:]
ABUSE, KIND, BENGALI = "what a fucking idiot", "बहुत अच्छा गाना है", "আমি ভাল আছি"


def main() -> None:
    # Unless it is strict, the SDK passes on an answer that does not fit its types.
    client = openai.OpenAI(base_url=f"{URL}/v1", api_key=KEY, _strict_response_validation=True)

    answer = client.moderations.create(input=ABUSE)
    (result,) = answer.results
    assert answer.id.startswith("modr-") and "self-harm" in answer.unscored_categories, answer
    assert result.flagged and result.categories.harassment and result.category_scores.harassment > 0.9, result
    for part in (result.categories, result.category_scores, result.category_applied_input_types):
        assert len(part.model_fields_set) == len(type(part).model_fields) == 13 and not part.model_extra, part

    answer = client.moderations.create(model="text-moderation-latest", input=[KIND, ABUSE, BENGALI])
    assert [result.flagged for result in answer.results] == [False, True, True], answer

    parts = [{"type": "text", "text": KIND}, {"type": "text", "text": ABUSE}]
    answer = client.moderations.create(model="omni-moderation-latest", input=parts)
    assert [result.flagged for result in answer.results] == [True], answer

    image = [{"type": "image_url", "image_url": {"url": "data:image/png;base64,"}}]
    for caller, given, expected in [
        (client, image, openai.BadRequestError),
        (client.with_options(api_key="a-wrong-key"), KIND, openai.AuthenticationError),
    ]:
        try:
            answer = caller.moderations.create(input=given)
        except expected as error:
            assert error.type == "invalid_request_error", error
        else:
            raise AssertionError(f"no error, but {answer}")


if __name__ == "__main__":
    main()
