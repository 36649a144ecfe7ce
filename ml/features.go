package ml

// VectorAssembler puts columns of numbers, booleans and vectors together in one vector.
type VectorAssembler struct {
	InputCols     []string
	OutputCol     string
	HandleInvalid string // error (the default), skip or keep
}

// VectorSizeHint notes the size of a column's vectors, for a [VectorAssembler] that cannot look.
type VectorSizeHint struct {
	InputCol      string
	Size          int
	HandleInvalid string // error (the default), skip or optimistic
}

// VectorSlicer keeps some places of each vector.
type VectorSlicer struct {
	InputCol, OutputCol string
	Indices             []int
	Names               []string
}

// StringIndexer numbers the values of columns from 0.
type StringIndexer struct {
	InputCol, OutputCol   string
	InputCols, OutputCols []string
	StringOrderType       string // frequencyDesc (the default), frequencyAsc, alphabetDesc or alphabetAsc
	HandleInvalid         string // error (the default), skip or keep
}

// IndexToString undoes a [StringIndexer].
type IndexToString struct {
	InputCol, OutputCol string
	Labels              []string // by default, those in the column's metadata
}

// OneHotEncoder turns the number of a category into a vector that is 1 at that place.
type OneHotEncoder struct {
	InputCol, OutputCol   string
	InputCols, OutputCols []string
	DropLast              *bool  // true by default
	HandleInvalid         string // error (the default) or keep
}

// StandardScaler divides each place of a vector by its standard deviation.
type StandardScaler struct {
	InputCol, OutputCol string
	WithMean            bool
	WithStd             *bool // true by default
}

// MinMaxScaler stretches each place of a vector over a range.
type MinMaxScaler struct {
	InputCol, OutputCol string
	Min                 float64
	Max                 *float64 // 1 by default
}

// MaxAbsScaler divides each place of a vector by its greatest magnitude.
type MaxAbsScaler struct {
	InputCol, OutputCol string
}

// RobustScaler divides each place of a vector by the distance between two of its quantiles.
type RobustScaler struct {
	InputCol, OutputCol string
	Lower, Upper        float64 // 0.25 and 0.75 by default
	WithCentering       bool
	WithScaling         *bool    // true by default
	RelativeError       *float64 // 0.001 by default
}

// Normalizer gives each vector the length 1.
type Normalizer struct {
	InputCol, OutputCol string
	P                   float64 // of the norm, 2 by default
}

// ElementwiseProduct multiplies each place of a vector by a weight.
type ElementwiseProduct struct {
	InputCol, OutputCol string
	ScalingVec          Vector
}

// Imputer fills in the numbers that are NULL or missing.
type Imputer struct {
	InputCol, OutputCol   string
	InputCols, OutputCols []string
	Strategy              string   // mean (the default), median or mode
	MissingValue          *float64 // NaN by default
	RelativeError         *float64 // 0.001 by default
}

// Bucketizer gives the number of the range that a number is in.
type Bucketizer struct {
	InputCol, OutputCol   string
	Splits                []float64
	InputCols, OutputCols []string
	SplitsArray           [][]float64
	HandleInvalid         string // error (the default), skip or keep
}

// Binarizer gives 1 for the numbers above a threshold, and 0 for the others.
type Binarizer struct {
	InputCol, OutputCol   string
	Threshold             float64
	InputCols, OutputCols []string
	Thresholds            []float64
}

// PCA projects vectors onto their first K principal components.
type PCA struct {
	InputCol, OutputCol string
	K                   int
}

// SQLTransformer runs a query, in which the input is called __THIS__.
type SQLTransformer struct {
	Statement string
}

func (VectorAssembler) class() (string, kind)    { return "feature.VectorAssembler", transformer }
func (VectorSizeHint) class() (string, kind)     { return "feature.VectorSizeHint", transformer }
func (VectorSlicer) class() (string, kind)       { return "feature.VectorSlicer", transformer }
func (StringIndexer) class() (string, kind)      { return "feature.StringIndexer", estimator }
func (IndexToString) class() (string, kind)      { return "feature.IndexToString", transformer }
func (OneHotEncoder) class() (string, kind)      { return "feature.OneHotEncoder", estimator }
func (StandardScaler) class() (string, kind)     { return "feature.StandardScaler", estimator }
func (MinMaxScaler) class() (string, kind)       { return "feature.MinMaxScaler", estimator }
func (MaxAbsScaler) class() (string, kind)       { return "feature.MaxAbsScaler", estimator }
func (RobustScaler) class() (string, kind)       { return "feature.RobustScaler", estimator }
func (Normalizer) class() (string, kind)         { return "feature.Normalizer", transformer }
func (ElementwiseProduct) class() (string, kind) { return "feature.ElementwiseProduct", transformer }
func (Imputer) class() (string, kind)            { return "feature.Imputer", estimator }
func (Bucketizer) class() (string, kind)         { return "feature.Bucketizer", transformer }
func (Binarizer) class() (string, kind)          { return "feature.Binarizer", transformer }
func (PCA) class() (string, kind)                { return "feature.PCA", estimator }
func (SQLTransformer) class() (string, kind)     { return "feature.SQLTransformer", transformer }
