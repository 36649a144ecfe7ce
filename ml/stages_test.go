package ml

import (
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/virga/virga/internal/ml/stages"
	"github.com/virga/virga/internal/ml/wire"
	pb "github.com/virga/virga/sparkpb"
)

var everything = []any{
	VectorAssembler{}, VectorSizeHint{}, VectorSlicer{}, StringIndexer{}, IndexToString{}, OneHotEncoder{}, StandardScaler{}, MinMaxScaler{},
	MaxAbsScaler{}, RobustScaler{}, Normalizer{}, ElementwiseProduct{}, Imputer{}, Bucketizer{}, Binarizer{}, PCA{}, SQLTransformer{},
	Tokenizer{}, RegexTokenizer{}, StopWordsRemover{}, NGram{}, HashingTF{}, CountVectorizer{}, IDF{},
	LinearRegression{}, LogisticRegression{}, NaiveBayes{}, DecisionTreeClassifier{}, DecisionTreeRegressor{}, RandomForestClassifier{},
	RandomForestRegressor{}, GBTClassifier{}, GBTRegressor{}, KMeans{}, ALS{},
	RegressionEvaluator{}, BinaryClassificationEvaluator{}, MulticlassClassificationEvaluator{}, MultilabelClassificationEvaluator{},
	RankingEvaluator{}, ClusteringEvaluator{},
}

// Each field is given a value, which the server may refuse, but not for its name.
func TestStructsMatchTheServersClasses(t *testing.T) {
	if all := stages.All(); len(all) != len(everything) {
		t.Errorf("there are %d structs for %d classes", len(everything), len(all))
	}
	for _, zero := range everything {
		name, kind := "", pb.MlOperator_OPERATOR_TYPE_EVALUATOR
		if stage, ok := zero.(Stage); ok {
			name, kind = stage.class()
		} else {
			name, _ = zero.(Evaluator).metric()
		}
		class, err := stages.Lookup(wire.Package + name)
		if err != nil || class.ShortName() != reflect.TypeOf(zero).Name() || (kind == estimator) != (class.Fit != nil) {
			t.Fatalf("%T is not the class %s: %v", zero, name, err)
		}
		if kind == estimator && modelName(name) != class.Model.Name {
			t.Errorf("%s has the model %s", name, class.Model.Name)
		}
		for field := range reflect.TypeOf(zero).Fields() {
			if _, err := class.New("", map[string]any{paramName(field): sampleOf(field.Type)}, nil); err != nil && isMismatch(err) {
				t.Errorf("%T.%s: %v", zero, field.Name, err)
			}
		}
	}
}

func sampleOf(t reflect.Type) any {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return reflect.Zero(t).Interface()
}

func isMismatch(err error) bool {
	return strings.Contains(err.Error(), "is not supported") || regexp.MustCompile(`must be (a (list|string|number|whole number|vector)|true or false),`).MatchString(err.Error())
}
