"""Prints each model's out-of-fold scores for the rows of a JSON file: table_models.py FILE MODEL..."""

import json
import sys

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

file, *names = sys.argv[1:]
with open(file, encoding="utf-8") as source:
    job = json.load(source)
variables = [f"v{at}" for at in range(len(job["isNumeric"]))]
texts = [f"t{at}" for at in range(len(job["texts"][0]))]
rows = pd.DataFrame(job["values"], columns=variables, dtype=float).join(pd.DataFrame(job["texts"], columns=texts))


def features(with_texts):
    numbers = [name for name, is_numeric in zip(variables, job["isNumeric"]) if is_numeric]
    return make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler()), numbers),
        (OneHotEncoder(handle_unknown="ignore"), [name for name in variables if name not in numbers]),
        *[(TfidfVectorizer(ngram_range=(1, 2)), name) for name in (texts if with_texts else [])],
    )


def learner(kind):
    if kind == "XGBoost":
        from xgboost import XGBClassifier

        return XGBClassifier(n_estimators=300, learning_rate=0.04, max_depth=4, subsample=0.8, colsample_bytree=0.5, n_jobs=1)
    if kind == "LightGBM":
        from lightgbm import LGBMClassifier

        return LGBMClassifier(n_estimators=300, learning_rate=0.02, num_leaves=15, colsample_bytree=0.5, n_jobs=1, verbose=-1)
    return {"Logistic regression": LogisticRegression(C=2, max_iter=2000), "SVM": SVC(), "Naive Bayes": BernoulliNB()}[kind]


def scores(name):
    kind, _, inputs = name.partition(", ")
    model = make_pipeline(features(inputs == "with n-grams"), learner(kind))
    method = "decision_function" if kind == "SVM" else "predict_proba"
    found = cross_val_predict(model, rows, job["labels"], cv=PredefinedSplit(job["folds"]), method=method)
    return (1 / (1 + np.exp(-found)) if kind == "SVM" else found[:, 1]).tolist()


print(json.dumps([scores(name) for name in names]))
