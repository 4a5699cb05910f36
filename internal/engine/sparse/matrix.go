package sparse

// Matrix is a Product whose rows and columns are scaled, such as a TF-IDF matrix.
type Matrix struct {
	*Product
	RowScale    []float32
	ColumnScale []float32
}
