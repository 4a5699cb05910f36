"""scikit-learn's linear SVM on TF-IDF of word and character n-grams."""

import time
from dataclasses import dataclass

from corpus import DataSet
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.svm import LinearSVC


@dataclass
class Fitted:
    pipeline: Pipeline
    fit_seconds: float


def macro_f1(truth: list[str], answers: list[str]) -> float:
    return float(f1_score(truth, answers, average="macro"))


def fit(data: DataSet) -> Fitted:
    """Chooses C and class weights on val. The time is that of one fit from raw text: features, then the chosen SVM."""
    features = make_union(
        # The default pattern would cut Indic words at their vowel signs, and drop emoji and punctuation.
        TfidfVectorizer(token_pattern=r"[\w\u0900-\u0dff]+|[^\w\s]", ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True, min_df=2),
    )
    start = time.perf_counter()
    train = features.fit_transform(data.train.texts)
    feature_seconds = time.perf_counter() - start
    val = features.transform(data.val.texts)
    tried = []
    for c in (0.1, 0.3, 1):
        for class_weight in (None, "balanced"):
            start = time.perf_counter()
            svm = LinearSVC(C=c, class_weight=class_weight, random_state=0).fit(train, data.train.labels)
            seconds = feature_seconds + time.perf_counter() - start
            tried.append((macro_f1(data.val.labels, svm.predict(val)), Fitted(make_pipeline(features, svm), seconds)))
    return max(tried, key=lambda trial: trial[0])[1]


def rows_per_second(fitted: Fitted, texts: list[str]) -> float:
    start = time.perf_counter()
    fitted.pipeline.decision_function(texts)
    return len(texts) / (time.perf_counter() - start)
