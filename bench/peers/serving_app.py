"""A peer behind FastAPI, at its fastest: no validation, no thread pool and no encoder but orjson. PEER names its model."""

import os
import pickle
from collections.abc import Callable

import fasttext
import orjson
from fastapi import FastAPI, Request, Response


def load(path: str) -> Callable[[str], tuple[str, float]]:
    if path.endswith(".bin"):
        model = fasttext.load_model(path)

        def by_fast_text(text: str) -> tuple[str, float]:
            labels, scores = model.predict(" ".join(text.lower().split()))
            return labels[0], float(scores[0])

        return by_fast_text
    with open(path, "rb") as file:
        pipeline = pickle.load(file)

    def by_svm(text: str) -> tuple[str, float]:
        margin = float(pipeline.decision_function([text])[0])
        return str(pipeline.classes_[int(margin > 0)]), margin

    return by_svm


predict = load(os.environ["PEER"])
app = FastAPI(openapi_url=None)


@app.post("/v1/score")
async def score(request: Request) -> Response:
    answers = map(predict, orjson.loads(await request.body())["texts"])
    results = [{"label": label, "score": score} for label, score in answers]
    return Response(orjson.dumps({"results": results}), media_type="application/json")
