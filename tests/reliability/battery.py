"""Calls that span several chunks of every kernel. As a script, it prints their digests."""

import hashlib
import json
import pickle

import numpy as np

import foldwise as fw
from foldwise import metrics, model_selection, preprocessing

N_ROWS = 1_700_001


def results():
    rng = np.random.default_rng(0)
    truth, pred, groups = rng.integers(0, [[7], [7], [5000]], (3, N_ROWS))
    weights, scores = rng.lognormal(0, 4, N_ROWS), rng.normal(truth % 2)
    table = rng.normal(1e6, 50, (N_ROWS // 4, 11))
    present = rng.random((2, *table.shape)) < 0.3
    words = np.array(list("abcdefg"))
    weighted = {"sample_weight": weights}

    yield "confusion", fw.confusion(truth, pred, **weighted).counts
    yield "words", fw.confusion(words[truth], words[pred], **weighted).counts
    yield "slices", fw.confusion_by(groups, truth, pred, **weighted).mcc()
    yield "logits", fw.confusion(table, table[::-1], class_axis=1).counts
    yield "interval", fw.confusion(truth, pred).interval("kappa")
    yield "many classes", metrics.matthews_corrcoef(groups, groups // 2 * 2, **weighted)
    by_row = weights[: len(table)]
    yield "multilabel", metrics.f1_score(*present, average="weighted", sample_weight=by_row)
    yield "auc", metrics.roc_auc_score(truth % 2, scores, **weighted)
    yield "precision", metrics.average_precision_score(truth % 2, scores.round(3), **weighted)
    yield "curve", metrics.roc_curve(truth % 2, scores.astype(np.float32))

    chances = (0.5 + scores / 20).astype(np.float32)
    counts = fw.score_counts(truth % 2, chances, **weighted)
    yield "areas", (counts.roc_auc(), counts.average_precision(), counts.calibration_error())
    bounded = fw.score_counts(truth % 2, chances, max_size=2**16, **weighted)
    yield "bounded", (bounded.roc_auc_bounds(), bounded.log_loss(), bounded.brier())
    yield "score slices", fw.score_counts_by(groups, truth % 2, chances).roc_auc()
    yield "log loss", metrics.log_loss(truth % 2, chances)
    yield "r2", metrics.r2_score(table, table[::-1], sample_weight=by_row)
    yield "grouped interval", fw.interval("f1", truth, pred, groups=groups, average="macro")
    yield "comparison", fw.compare("roc_auc", truth % 2, chances, weights, groups=groups).p_value

    yield "permutation", fw.permutation(N_ROWS, 0)
    yield "folds", fw.assign_folds(N_ROWS, stratify=truth, random_state=0)[2]
    yield "by key", fw.fold_ids_by_key(groups)
    yield "quantiles", fw.assign_folds(N_ROWS, stratify=scores, balance="quantiles", random_state=0)
    yield "parts", fw.split(scores, stratify=truth, groups=groups, random_state=0)
    yield "rows", model_selection.train_test_split(table, random_state=0)
    splitter = model_selection.StratifiedGroupKFold(shuffle=True, random_state=0)
    yield "deviation", next(splitter.split(truth, truth, groups))

    scaler = preprocessing.MinMaxScaler((-1, 0.3)).fit(table)
    yield "scaled", scaler.transform(np.asfortranarray(table, np.float32))
    yield "unscaled", scaler.inverse_transform(table)
    yield "standardised", preprocessing.StandardScaler().fit(table, None, by_row).transform(table)
    yield "by fold", next(fw.scaled_folds(table, fw.assign_folds(len(table), random_state=0)))


def digests():
    return {name: hashlib.sha1(pickle.dumps(value)).hexdigest() for name, value in results()}


if __name__ == "__main__":
    print(json.dumps({"uses_v3": fw._kernels.USES_V3, "digests": digests()}))
