package flight

import (
	"math"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/flottdb/flott/internal/data/resultformat"
	"github.com/flottdb/flott/internal/data/types"
)

func schemaOf(columns []types.Field, zone *time.Location) *arrow.Schema {
	fields := make([]arrow.Field, len(columns))
	for i, c := range columns {
		fields[i] = arrow.Field{Name: c.Name, Type: resultformat.ArrowType(c.Type, zone), Nullable: true, Metadata: typeMetadata(c.Type).Metadata()}
	}
	return arrow.NewSchema(fields, nil)
}

// typeMetadata has what JDBC tells of a type beyond its Arrow type.
func typeMetadata(t types.Type) *flightsql.ColumnMetadataBuilder {
	metadata := flightsql.NewColumnMetadataBuilder().TypeName(t.Kind.String()).IsCaseSensitive(t.Kind.IsText()).IsSearchable(true)
	switch {
	case t.Kind == types.Decimal:
		metadata.Precision(t.Precision).Scale(int32(t.Scale))
	case t.Kind.IsText() && t.Precision == 0:
		metadata.Precision(math.MaxInt32)
	case t.Kind.IsText():
		metadata.Precision(t.Precision)
	case t.Kind.HasClock():
		metadata.Scale(t.Precision)
	}
	return metadata
}

func serialize(schema *arrow.Schema) []byte {
	return flight.SerializeSchema(schema, memory.DefaultAllocator)
}
