package types

// UDT names one of the user-defined types of Spark's own libraries. Each is held as a struct.
type UDT uint8

// The user-defined types. The old ones are those of Spark's RDD-based library.
const (
	NoUDT UDT = iota
	VectorUDT
	MatrixUDT
	OldVectorUDT
	OldMatrixUDT
)

var udts = [...]struct{ name, class string }{
	VectorUDT: {"vector", "ml.linalg.VectorUDT"}, OldVectorUDT: {"vector", "mllib.linalg.VectorUDT"},
	MatrixUDT: {"matrix", "ml.linalg.MatrixUDT"}, OldMatrixUDT: {"matrix", "mllib.linalg.MatrixUDT"},
}

// The types of vectors and matrices. Their first field is 0 for a sparse value and 1 for a dense one.
var (
	Vector = Type{Kind: KindStruct, UDT: VectorUDT, Fields: []Field{
		{Name: "type", Type: Byte},
		{Name: "size", Type: Int, Nullable: true},
		{Name: "indices", Type: Array(Int, false), Nullable: true},
		{Name: "values", Type: Array(Double, false), Nullable: true},
	}}
	Matrix = Type{Kind: KindStruct, UDT: MatrixUDT, Fields: []Field{
		{Name: "type", Type: Byte},
		{Name: "numRows", Type: Int},
		{Name: "numCols", Type: Int},
		{Name: "colPtrs", Type: Array(Int, false), Nullable: true},
		{Name: "rowIndices", Type: Array(Int, false), Nullable: true},
		{Name: "values", Type: Array(Double, false), Nullable: true},
		{Name: "isTransposed", Type: Boolean},
	}}
)

// UDTOf returns the user-defined type of a JVM class, or NoUDT.
func UDTOf(class string) UDT {
	for u := VectorUDT; int(u) < len(udts); u++ {
		if u.JVMClass() == class {
			return u
		}
	}
	return NoUDT
}

// JVMClass returns the name of Spark's class.
func (u UDT) JVMClass() string { return "org.apache.spark." + udts[u].class }

// PythonClass returns the name of PySpark's class.
func (u UDT) PythonClass() string { return "pyspark." + udts[u].class }

// IsVector reports whether u is a vector of either library.
func (u UDT) IsVector() bool { return u == VectorUDT || u == OldVectorUDT }

// IsMatrix reports whether u is a matrix of either library.
func (u UDT) IsMatrix() bool { return u == MatrixUDT || u == OldMatrixUDT }

// Type returns the type that u, which is not NoUDT, names.
func (u UDT) Type() Type {
	t := Vector
	if u.IsMatrix() {
		t = Matrix
	}
	t.UDT = u
	return t
}

// Unwrapped returns the struct that a user-defined type is held as.
func (t Type) Unwrapped() Type {
	t.UDT = NoUDT
	return t
}
