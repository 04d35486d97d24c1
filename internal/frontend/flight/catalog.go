package flight

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql/schema_ref"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/flottdb/flott/internal/data/resultformat"
	"github.com/flottdb/flott/internal/sql"
	"github.com/flottdb/flott/internal/sql/binder"
	"github.com/flottdb/flott/internal/sql/catalog"
)

// The types of table, as JDBC names them.
const temporaryTable, systemTable, plainTable, view = "LOCAL TEMPORARY", "SYSTEM TABLE", "TABLE", "VIEW"

// listingRows keeps a record of tables with their schemas within what clients accept.
const listingRows = 32

type (
	// row has the values of a listing's row by column. Those left out are NULL.
	row    = map[string]any
	chunks = <-chan flight.StreamChunk
)

// listingInfo makes the command its own ticket, since listing changes nothing.
func listingInfo(descriptor *flight.FlightDescriptor, schema *arrow.Schema) (*flight.FlightInfo, error) {
	return infoOf(descriptor, schema, descriptor.GetCmd()), nil
}

func listing(schema *arrow.Schema, rows ...row) (*arrow.Schema, chunks, error) {
	records := make(chan flight.StreamChunk, len(rows)/listingRows+1)
	defer close(records)
	for part := range slices.Chunk(rows, listingRows) {
		text, err := json.Marshal(part)
		if err != nil {
			return nil, nil, err
		}
		record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, bytes.NewReader(text))
		if err != nil {
			return nil, nil, err
		}
		records <- flight.StreamChunk{Data: record}
	}
	return schema, records, nil
}

// browse lists the rows that visit returns for each database of the named catalog that passes a filter.
func (s *service) browse(ctx context.Context, schema *arrow.Schema, catalogName *string, passes func(string) bool, visit func(b sql.Browser, database string) []row) (*arrow.Schema, chunks, error) {
	var rows []row
	c := callOf(ctx)
	current, err := s.sessionOf(c, false)
	if err == nil && (catalogName == nil || *catalogName == catalog.DefaultCatalog) {
		err = c.runner.Browse(ctx, c.caller, current.State(), func(browser sql.Browser) {
			for _, database := range browser.Databases() {
				if passes(database) {
					rows = append(rows, visit(browser, database)...)
				}
			}
		})
	}
	if err != nil {
		return nil, nil, err
	}
	return listing(schema, rows...)
}

// like compiles a pattern with % and _, which a backslash escapes. Everything passes a nil one.
func like(pattern *string) func(string) bool {
	if pattern == nil {
		return func(string) bool { return true }
	}
	var expression strings.Builder
	escaped := false
	for _, c := range *pattern {
		switch {
		case !escaped && c == '%':
			expression.WriteString(".*")
		case !escaped && c == '_':
			expression.WriteString(".")
		case escaped || c != '\\':
			expression.WriteString(regexp.QuoteMeta(string(c)))
		}
		escaped = !escaped && c == '\\'
	}
	// Only a pattern far longer than any name fails to compile.
	compiled, err := regexp.Compile("(?s)^" + expression.String() + "$")
	return func(name string) bool { return err == nil && compiled.MatchString(name) }
}

func (*service) GetFlightInfoCatalogs(_ context.Context, descriptor *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	return listingInfo(descriptor, schema_ref.Catalogs)
}

func (*service) DoGetCatalogs(context.Context) (*arrow.Schema, chunks, error) {
	return listing(schema_ref.Catalogs, row{"catalog_name": catalog.DefaultCatalog})
}

func (*service) GetFlightInfoSchemas(_ context.Context, _ flightsql.GetDBSchemas, descriptor *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	return listingInfo(descriptor, schema_ref.DBSchemas)
}

func (s *service) DoGetDBSchemas(ctx context.Context, command flightsql.GetDBSchemas) (*arrow.Schema, chunks, error) {
	return s.browse(ctx, schema_ref.DBSchemas, command.GetCatalog(), like(command.GetDBSchemaFilterPattern()), func(_ sql.Browser, database string) []row {
		return []row{{"catalog_name": catalog.DefaultCatalog, "db_schema_name": database}}
	})
}

func (*service) GetFlightInfoTableTypes(_ context.Context, descriptor *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	return listingInfo(descriptor, schema_ref.TableTypes)
}

func (*service) DoGetTableTypes(context.Context) (*arrow.Schema, chunks, error) {
	return listing(schema_ref.TableTypes, row{"table_type": temporaryTable}, row{"table_type": systemTable}, row{"table_type": plainTable}, row{"table_type": view})
}

func tableType(o binder.Object) string {
	switch {
	case o.View != nil:
		return view
	case o.Temporary:
		return temporaryTable
	case o.Database == catalog.InformationSchema:
		return systemTable
	default:
		return plainTable
	}
}

func tablesSchema(command flightsql.GetTables) *arrow.Schema {
	if command.GetIncludeSchema() {
		return schema_ref.TablesWithIncludedSchema
	}
	return schema_ref.Tables
}

func (*service) GetFlightInfoTables(_ context.Context, command flightsql.GetTables, descriptor *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	return listingInfo(descriptor, tablesSchema(command))
}

func (s *service) DoGetTables(ctx context.Context, command flightsql.GetTables) (*arrow.Schema, chunks, error) {
	named, wanted := like(command.GetTableNameFilterPattern()), command.GetTableTypes()
	return s.browse(ctx, tablesSchema(command), command.GetCatalog(), like(command.GetDBSchemaFilterPattern()), func(b sql.Browser, database string) (rows []row) {
		for _, o := range b.Objects(database) {
			if !named(o.Name) || len(wanted) > 0 && !slices.Contains(wanted, tableType(o)) {
				continue
			}
			listed := row{"catalog_name": catalog.DefaultCatalog, "db_schema_name": database, "table_name": o.Name, "table_type": tableType(o)}
			if command.GetIncludeSchema() {
				// What cannot be described now, as when its files are missing, is listed without columns.
				columns, _ := b.Columns(o)
				listed["table_schema"] = serialize(tableSchema(o, columns, b.Zone()))
			}
			rows = append(rows, listed)
		}
		return rows
	})
}

func tableSchema(o binder.Object, columns []catalog.Column, zone *time.Location) *arrow.Schema {
	fields := make([]arrow.Field, len(columns))
	for i, c := range columns {
		metadata := typeMetadata(c.Type.Type).CatalogName(catalog.DefaultCatalog).SchemaName(o.Database).TableName(o.Name).IsAutoIncrement(false)
		if c.Comment != "" {
			metadata.Remarks(c.Comment)
		}
		fields[i] = arrow.Field{Name: c.Name, Type: resultformat.ArrowType(c.Type.Type, zone), Nullable: !c.NotNull, Metadata: metadata.Metadata()}
	}
	return arrow.NewSchema(fields, nil)
}

func (*service) GetFlightInfoPrimaryKeys(_ context.Context, _ flightsql.TableRef, descriptor *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	return listingInfo(descriptor, schema_ref.PrimaryKeys)
}

func (s *service) DoGetPrimaryKeys(ctx context.Context, table flightsql.TableRef) (*arrow.Schema, chunks, error) {
	named := func(database string) bool { return *cmp.Or(table.DBSchema, &database) == database }
	return s.browse(ctx, schema_ref.PrimaryKeys, table.Catalog, named, func(b sql.Browser, database string) (rows []row) {
		for _, o := range b.Objects(database) {
			if o.Name != table.Table || o.Table == nil {
				continue
			}
			for i, column := range o.Table.PrimaryKey {
				rows = append(rows, row{"catalog_name": catalog.DefaultCatalog, "db_schema_name": database, "table_name": o.Name, "column_name": column, "key_sequence": i + 1})
			}
		}
		return rows
	})
}

// A table has no foreign keys, so the three listings of those are empty.

func (*service) GetFlightInfoImportedKeys(_ context.Context, _ flightsql.TableRef, descriptor *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	return listingInfo(descriptor, schema_ref.ImportedKeys)
}

func (*service) DoGetImportedKeys(context.Context, flightsql.TableRef) (*arrow.Schema, chunks, error) {
	return listing(schema_ref.ImportedKeys)
}

func (*service) GetFlightInfoExportedKeys(_ context.Context, _ flightsql.TableRef, descriptor *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	return listingInfo(descriptor, schema_ref.ExportedKeys)
}

func (*service) DoGetExportedKeys(context.Context, flightsql.TableRef) (*arrow.Schema, chunks, error) {
	return listing(schema_ref.ExportedKeys)
}

func (*service) GetFlightInfoCrossReference(_ context.Context, _ flightsql.CrossTableRef, descriptor *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	return listingInfo(descriptor, schema_ref.CrossReference)
}

func (*service) DoGetCrossReference(context.Context, flightsql.CrossTableRef) (*arrow.Schema, chunks, error) {
	return listing(schema_ref.CrossReference)
}
