"""The effect on the treated in a log of single decisions: doubly robust, on five folds of LightGBM with early stopping."""
import sys
import time

import lightgbm
import numpy
import pandas

FOLDS = 5

log = pandas.read_csv(sys.argv[1])
start = time.perf_counter()
treated, reward = log.pop("action").to_numpy(), log.pop("reward").to_numpy()
covariates = pandas.get_dummies(log).to_numpy(float)
place = numpy.random.default_rng(0).permutation(len(log))
fold, is_check = place % FOLDS, place // FOLDS % 5 == 0


def cross_fitted(objective, target, among):
    fitted = numpy.empty(len(log))
    for held_out in range(FOLDS):
        training = among & (fold != held_out)
        grown, checked = (lightgbm.Dataset(covariates[rows], target[rows]) for rows in (training & ~is_check, training & is_check))
        stopping = lightgbm.early_stopping(20, verbose=False)
        model = lightgbm.train({"objective": objective, "verbose": -1}, grown, 1000, [checked], callbacks=[stopping])
        fitted[fold == held_out] = model.predict(covariates[fold == held_out])
    return fitted


propensity = cross_fitted("binary", treated, numpy.full(len(log), True)).clip(max=0.99)
residual = reward - cross_fitted("regression", reward, treated == 0)
effect = ((treated - (1 - treated) * propensity / (1 - propensity)) * residual).sum() / treated.sum()
print(effect, time.perf_counter() - start)
