"""What each seed gives. Published results rest on these, so they must never move."""

import numpy as np
import pytest

import foldwise as fw
from foldwise import model_selection as ms

ROWS = np.arange(24)
Y = np.array([2, 0, 0, 1, 2, 2, 0, 1] * 3)
GROUPS = np.arange(12).repeat([1, 3, 2, 1, 4, 2, 1, 2, 3, 1, 2, 2])
LABELS = ROWS[:, None] % [2, 3, 4, 7] == 0
AMOUNTS = ROWS * 7 % 17 / 2
SEEDS = 0, 42, 2**32 - 1


def spell(rows):
    return "".join(chr(ord("a") + row) for row in rows)


def splitter(name, **params):
    def draw(seed):
        cv = getattr(ms, name)(random_state=seed, **params)
        return [test for _, test in cv.split(ROWS, Y, GROUPS if "Group" in name else None)]

    return draw


def assigned(**params):
    return lambda seed: [test for _, test in fw.assign_folds(24, 3, random_state=seed, **params)]


def parts(**params):
    return lambda seed: fw.split(ROWS, sizes=(0.5, 0.25, 0.25), random_state=seed, **params)


DRAWS = {
    "permutation": lambda seed: [fw.permutation(24, seed)],
    "folds": assigned(),
    "stratified folds": assigned(stratify=Y),
    "grouped folds": assigned(groups=GROUPS),
    "stratified grouped folds": assigned(stratify=Y, groups=GROUPS),
    "parts": parts(),
    "stratified parts": parts(stratify=Y),
    "grouped parts": parts(groups=GROUPS),
    "stratified grouped parts": parts(stratify=Y, groups=GROUPS),
    "label folds": assigned(stratify=LABELS, balance="labels"),
    "label folds of groups": assigned(stratify=LABELS, balance="labels", groups=GROUPS),
    "quantile folds": assigned(stratify=AMOUNTS, balance="quantiles"),
    "quantile folds of groups": assigned(stratify=AMOUNTS, balance="quantiles", groups=GROUPS),
    "label parts": parts(stratify=LABELS, balance="labels"),
    "label parts of groups": parts(stratify=LABELS[:, :3], balance="labels", groups=GROUPS),
    "quantile parts": parts(stratify=AMOUNTS, balance="quantiles"),
    "quantile parts of groups": parts(stratify=AMOUNTS, balance="quantiles", groups=GROUPS),
    "train_test_split": lambda seed: ms.train_test_split(ROWS, stratify=Y, random_state=seed),
    **{
        name: splitter(name, n_splits=3, shuffle=True)
        for name in ("KFold", "StratifiedKFold", "GroupKFold", "StratifiedGroupKFold")
    },
    **{
        name: splitter(name, n_splits=2, n_repeats=2)
        for name in ("RepeatedKFold", "RepeatedStratifiedKFold")
    },
    **{
        name: splitter(name, n_splits=2, test_size=0.3)
        for name in ("ShuffleSplit", "StratifiedShuffleSplit", "GroupShuffleSplit")
    },
}

FROZEN = {
    "permutation": [
        "lkwoubnxqigrecfsjhtdavpm",
        "iqasljnbvfcmpdewruxhkotg",
        "wixsejpbfvougnqkrltahmcd",
    ],
    "folds": [
        "bklnouwx cefgiqrs adhjmptv",
        "abijlnqs cdefmpvw ghkortux",
        "beijpswx fgknoquv acdhlmrt",
    ],
    "stratified folds": [
        "cefostux bhilqrvw adgjkmnp",
        "bcdeintw fghjkpqu almorsvx",
        "cehmotuw adgjlqrv bfiknpsx",
    ],
    "grouped folds": [
        "abcdeflm opqrstuv ghijknwx",
        "aghijkuv bcdlmopt efnqrswx",
        "bcdglmuv ahijktwx efnopqrs",
    ],
    "stratified grouped folds": [
        "abcdhijkn efglmwx opqrstuv",
        "hijkopuv bcdefglm anqrstwx",
        "aghijklm bcdefnop qrstuvwx",
    ],
    "parts": [
        "lkwoubnxqigr ecfsjh tdavpm",
        "iqasljnbvfcm pdewru xhkotg",
        "wixsejpbfvou gnqkrl tahmcd",
    ],
    "stratified parts": [
        "lbmgnhekopif rcsavt qxdujw",
        "lgarbhjovdfq cwupxn siemtk",
        "mjisdeohafkt wgqcxn vlprub",
    ],
    "grouped parts": [
        "jkunqxhwvsri lgamt fcpedbo",
        "onbkiecfhdpj wsqxvru agmtl",
        "gfaltemsxwrq nucdvb pkhijo",
    ],
    "stratified grouped parts": [
        "deqfntbsrpoc jxihkw ugvmla",
        "anjwgehifxk udcvbpo mqtlrs",
        "gfaltemsxwrq nucdvb pkhijo",
    ],
    "label folds": [
        "cjpquvwx begmnort adfhikls",
        "dkmnortu abghijwx ceflpqsv",
        "bcgiltuv aefhknps djmoqrwx",
    ],
    "label folds of groups": [
        "efnopqrs ghijklmt abcduvwx",
        "efhijkop glmtuvwx abcdnqrs",
        "nqrsuvwx hijklmop abcdefgt",
    ],
    "quantile folds": [
        "hijklqrs efgnoptu abcdmvwx",
        "cdfklnqt egmoprsu abhijvwx",
        "acgjnpuv bdklmqrt efhioswx",
    ],
    "quantile folds of groups": [
        "abcdlmwx opqrstuv efghijkn",
        "aghijkuv lmnopqrs bcdeftwx",
        "opqrstuv efghijkn abcdlmwx",
    ],
    "label parts": [
        "xbntcvmgwaef dhilsk upqroj",
        "cmkwvtnfdaux phegbi sorlqj",
        "jeubrokdqsfv mlghix twcnap",
    ],
    "label parts of groups": [
        "dhmijsbrqlkc feant voxupgw",
        "rqbmkhcijdsl gpeofn twvuxa",
        "dcagtbhkvuji mnxwl epsorqf",
    ],
    "quantile parts": [
        "grcpqbhwknev fdsjml tixoua",
        "lsmprqkfvnjh wdegbt uxocia",
        "bphmkjiagvxw fsolcu enqrdt",
    ],
    "quantile parts of groups": [
        "cdpefsarqogb jxihkw umvtnl",
        "eqkrhfijgsn vpoaut cwdxblm",
        "ihajvgkuxwtn cdfeb lpsorqm",
    ],
    "train_test_split": [
        "jnedhgaucqrfskwtpi vlxmob",
        "fisteprbonhmqgdawc uljxkv",
        "rofbimeactxvjshdnw qlupkg",
    ],
    "KFold": [
        "bklnouwx cefgiqrs adhjmptv",
        "abijlnqs cdefmpvw ghkortux",
        "beijpswx fgknoquv acdhlmrt",
    ],
    "StratifiedKFold": [
        "cefostux bhilqrvw adgjkmnp",
        "bcdeintw fghjkpqu almorsvx",
        "cehmotuw adgjlqrv bfiknpsx",
    ],
    "GroupKFold": [
        "hijknuvwx bcdefopqrs aglmt",
        "aqrstuv bcdeflmwx ghijknop",
        "lmqrstwx abcdnuv efghijkop",
    ],
    "StratifiedGroupKFold": [
        "bcdgtuv aefopwx hijklmnqrs",
        "bcdnopuv efhijktwx aglmqrs",
        "bcdnopuv aefgtwx hijklmqrs",
    ],
    "RepeatedKFold": [
        "bgiklnoqruwx acdefhjmpstv beghklmorvwx acdfijnpqstu",
        "abcfijlmnqsv deghkoprtuwx abdefhikmstu cgjlnopqrvwx",
        "befijopsuvwx acdghklmnqrt aceghkoqstvx bdfijlmnpruw",
    ],
    "RepeatedStratifiedKFold": [
        "bcefhioqstux adgjklmnprvw ahkmnpqrstuw bcdefgijlovx",
        "bcdehijnqtuw afgklmoprsvx dehjkmnqrstv abcfgilopuwx",
        "cdehmoqrtuvw abfgijklnpsx abcfhnstuvwx degijklmopqr",
    ],
    "ShuffleSplit": ["lkwoubnx rxhekogl", "iqasljnb fsbhakmt", "wixsejpb xtvgsqao"],
    "StratifiedShuffleSplit": ["xovbjmlf nvlgbstq", "kjlxruvf kwpmdvge", "juqpvdkg alhnbcuo"],
    "GroupShuffleSplit": ["hijknuvwx efghijklm", "aqrstuv aqrstuv", "lmqrstwx aefghijk"],
}


def test_unshuffled_group_folds_are_those_of_scikit_learn_1_9_beside_any_version():
    found = [
        " ".join(spell(test) for _, test in splitter(3).split(ROWS, Y, GROUPS))
        for splitter in (ms.GroupKFold, ms.StratifiedGroupKFold)
    ]
    assert found == ["hijknopt glmqrswx abcdefuv", "eflmqrst ghijkuvwx abcdnop"]


@pytest.mark.parametrize("name", DRAWS)
def test_seeds_keep_their_rows(name):
    assert [" ".join(map(spell, DRAWS[name](seed))) for seed in SEEDS] == FROZEN[name]
