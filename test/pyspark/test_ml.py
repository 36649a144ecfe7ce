"""Transformers, evaluators and saved models, as pyspark.ml drives them."""

import gc
import json
import math

import pytest
from conftest import raises
from ml_cases import EVALUATORS, NAN, RECORDED, STAGES, features, fitted, on, outcome, plain, predictions
from pyspark.errors import AnalysisException, IllegalArgumentException
from pyspark.ml import Pipeline
from pyspark.ml import evaluation as E
from pyspark.ml import feature as T
from pyspark.ml.linalg import Vectors
from pyspark.ml.tuning import CrossValidator, ParamGridBuilder, TrainValidationSplit
from pyspark.ml.wrapper import JavaEstimator
from pyspark.sql import functions as F

SPARKS = json.loads(RECORDED.read_text())


def test_stages_do_as_sparks(anywhere):
    rows = features(anywhere)
    for name, make in STAGES.items():
        assert outcome(fitted(make(), rows), rows) == SPARKS[name], name


def test_evaluators_do_as_sparks(anywhere):
    rows = predictions(anywhere)
    assert {name: plain(make().evaluate(rows)) for name, make in EVALUATORS.items()} == {
        name: SPARKS[name] for name in EVALUATORS
    }


def test_stages_are_the_same_once_saved(spark, tmp_path):
    rows = features(spark)
    for name, make in STAGES.items():
        model, path = fitted(make(), rows), str(tmp_path / name)
        model.save(path)
        assert outcome(model.load(path), rows) == SPARKS[name], name
    STAGES["impute median"]().write().overwrite().save(path)
    assert outcome(T.Imputer.load(path).fit(rows), rows) == SPARKS["impute median"]


def vectors(spark, *values):
    return spark.createDataFrame([(v and Vectors.dense(v),) for v in values], ["v"])


def test_faulty_rows_are_named(anywhere):
    rows, words = features(anywhere), anywhere.sql("SELECT * FROM VALUES (array('a'), 'a'), (NULL, NULL) AS t(words, text)")
    known = rows.where("id = 0")
    hashed = T.HashingTF(**on("words"), numFeatures=1 << 30).transform(known.drop("v"))
    hashed = T.VectorAssembler(inputCols=["out", "id"], outputCol="v").transform(hashed)
    for stage, train, test, text in [
        (T.VectorAssembler(inputCols=["id", "n"]), rows, rows, 'found NULL in the column `n`. Set handleInvalid to "skip"'),
        (T.VectorAssembler(inputCols=["x"]), rows, rows.where("id = 1"), "found NaN in the column `x`"),
        (T.StringIndexer(**on("s")), known, rows.where("id = 1"), 'found the unseen label "a" in the column `s`'),
        (T.OneHotEncoder(**on("x")), known, rows, "found 0.5 in the column `x`. A category must be a whole number"),
        (T.OneHotEncoder(**on("id")), known, rows.where("id = 3"), "found 3.0 in the column `id`. It has seen 1 categories"),
        (
            T.Bucketizer(**on("n"), splits=[0, 1, 2]),
            rows,
            rows,
            "found 7.0 in the column `n`. Its splits reach only from 0.0 to 2.0",
        ),
        (T.Imputer(**on("n")), rows.where("id = 1"), rows, "found only NULL, NaN and the missingValue in the column `n`"),
        (T.StandardScaler(**on("v")), vectors(anywhere, [1], [NAN]), rows, "found a vector with NaN in the column `v`"),
        (T.MinMaxScaler(**on("v")), vectors(anywhere, [1], None), rows, "found NULL in the column `v`"),
        (T.MinMaxScaler(**on("v")), vectors(anywhere, [1], [math.inf]), rows, "found an infinity at the index 0"),
        (T.MaxAbsScaler(**on("v")), vectors(anywhere, [1, -math.inf]), rows, "found an infinity at the index 1"),
        (T.RobustScaler(**on("v")), vectors(anywhere, [1], [1, 2]), rows, "found vectors of the sizes 1 and 2"),
        (T.IDF(**on("v")), vectors(anywhere, [1], [1, 2]), rows, "It needs the size"),
        (
            T.PCA(**on("v"), k=1),
            vectors(anywhere, [1], [2]),
            rows,
            "found a vector of the size 4 in the column `v`. It needs the size 1",
        ),
        (T.MaxAbsScaler(**on("v")), hashed, rows, "found a vector of the size 1073741825 in the column `v`. Its limit is"),
        (T.Tokenizer(**on("text")), words, words, "found NULL in the column `text`"),
        (T.CountVectorizer(**on("words")), words, words, "found NULL in the column `words`"),
    ]:
        with raises(IllegalArgumentException, "ML_INVALID_DATA", text):
            fitted(stage, train).transform(test).collect()
    with raises(IllegalArgumentException, "ML_INVALID_DATA", "RegressionEvaluator found NaN in the column `x`"):
        E.RegressionEvaluator(predictionCol="x", labelCol="id").evaluate(rows.where("id < 2"))
    with raises(IllegalArgumentException, "ML_INVALID_DATA", "found -1.0 in the column `x`. A weight must be"):
        E.RegressionEvaluator(predictionCol="id", labelCol="id", weightCol="x").evaluate(rows.where("id = 2"))


def test_nothing_is_learned_from_no_rows(spark):
    rows, scored = features(spark).limit(0), predictions(spark).where("id < 0")
    for stage in (make() for make in STAGES.values()):
        if isinstance(stage, JavaEstimator):
            with raises(IllegalArgumentException, "ML_EMPTY_DATASET", f"{type(stage).__name__} was given an empty dataset"):
                stage.fit(rows)
    for evaluator in {type(make()): make() for make in EVALUATORS.values()}.values():
        with raises(IllegalArgumentException, "ML_EMPTY_DATASET"):
            evaluator.evaluate(scored)


def test_mistakes_are_named(spark, tmp_path):
    rows = features(spark)
    for stage, condition, text in [
        (T.Normalizer(**on("v"), p=0.5), "ML_INVALID_PARAM", "`p` of Normalizer must be at least 1, and not 0.5"),
        (T.PCA(**on("v")), "ML_INVALID_PARAM", "PCA needs the param `k`"),
        (T.Imputer(inputCols=["n"]), "ML_INVALID_PARAM", "1 `inputCols` and 0 `outputCols`"),
        (T.Tokenizer(**on("txt")), "ML_INVALID_COLUMN", "`txt`, which does not exist. Did you mean one of `text`"),
        (T.Tokenizer(**on("n")), "ML_INVALID_COLUMN", "needs strings in the column `n`, which has the type BIGINT"),
        (T.Tokenizer(inputCol="text", outputCol="Words"), "ML_INVALID_COLUMN", "`Words`, as it already exists"),
    ]:
        with raises(IllegalArgumentException, condition, text):
            fitted(stage, rows).transform(rows).collect()
    with raises(AnalysisException, "UNSUPPORTED_FEATURE", "feature.Word2Vec"):
        T.Word2Vec(**on("words")).fit(rows)
    path = str(tmp_path / "model")
    T.NGram(n=5).save(path)
    with raises(AnalysisException, "PATH_ALREADY_EXISTS"):
        T.NGram().save(path)
    with raises(IllegalArgumentException, "ML_INVALID_MODEL", "It has the class org.apache.spark.ml.feature.NGram"):
        T.PCAModel.load(path)
    assert T.NGram.load(path).getN() == 5


def test_models_from_lists_and_their_release(spark):
    rows = features(spark).select(F.struct("s").alias("in"))
    model = T.StringIndexerModel.from_labels(["c", "b"], **on("in.s"), handleInvalid="skip")
    assert [row.out for row in model.transform(rows).collect()] == [1, 1, 0]
    assert len(spark.client._get_ml_cache_info()) == 1
    del model
    gc.collect()
    assert spark.client._get_ml_cache_info() == []


@pytest.mark.parametrize("search", [CrossValidator, TrainValidationSplit])
def test_searches_are_saved_and_loaded(spark, tmp_path, search):
    rows, bucketizer = predictions(spark), T.Bucketizer(inputCol="label", outputCol="bucket", splits=[0, 1, 2])
    grid = ParamGridBuilder().addGrid(bucketizer.splits, [[0, 2, 3], [0, 1, 2, 3]]).build()
    evaluator = E.RegressionEvaluator(predictionCol="bucket")
    search(estimator=Pipeline(stages=[bucketizer]), estimatorParamMaps=grid, evaluator=evaluator).save(
        str(tmp_path / "search")
    )
    model = search.load(str(tmp_path / "search")).fit(rows)
    model.save(str(tmp_path / "model"))
    assert evaluator.evaluate(model.load(str(tmp_path / "model")).transform(rows)) == 0
