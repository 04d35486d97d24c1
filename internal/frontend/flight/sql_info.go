package flight

import (
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql/schema_ref"
	flightpb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// bits returns a mask with the given members of an enumeration.
func bits[T ~int32](members ...T) (mask int32) {
	for _, member := range members {
		mask |= 1 << member
	}
	return mask
}

// registerInfo answers all that JDBC's DatabaseMetaData asks, since its driver has no defaults.
func (s *service) registerInfo() {
	s.info = map[flightsql.SqlInfo]any{
		flightsql.SqlInfoFlightSqlServerName:         "Flott",
		flightsql.SqlInfoFlightSqlServerVersion:      s.Version,
		flightsql.SqlInfoFlightSqlServerArrowVersion: arrow.PkgVersion,
		flightsql.SqlInfoFlightSqlServerTransaction:  int32(flightsql.SqlTransactionNone),
		flightsql.SqlInfoIdentifierCase:              int32(flightsql.SqlCaseSensitivityCaseInsensitive),
		flightsql.SqlInfoQuotedIdentifierCase:        int32(flightsql.SqlCaseSensitivityCaseInsensitive),
		flightsql.SqlInfoNullOrdering:                int32(flightsql.SqlNullOrderingSortLow),
		flightsql.SqlInfoIdentifierQuoteChar:         "`",
		flightsql.SqlInfoSearchStringEscape:          `\`,
		flightsql.SqlInfoExtraNameChars:              "$",
		flightsql.SqlInfoCatalogTerm:                 "catalog",
		flightsql.SqlInfoSchemaTerm:                  "database",
		flightsql.SqlInfoProcedureTerm:               "procedure",
		flightsql.SqlInfoKeywords:                    []string{"ILIKE", "LIMIT", "OFFSET", "QUALIFY"},
		flightsql.SqlInfoSupportsConvert:             map[int32][]int32{},
		flightsql.SqlInfoMaxStatementLen:             s.maxRequestBytes,

		flightsql.SqlInfoSupportedGroupBy:       bits(flightpb.SqlSupportedGroupBy_SQL_GROUP_BY_UNRELATED, flightpb.SqlSupportedGroupBy_SQL_GROUP_BY_BEYOND_SELECT),
		flightsql.SqlInfoSupportedGrammar:       bits(flightpb.SupportedSqlGrammar_SQL_MINIMUM_GRAMMAR),
		flightsql.SqlInfoANSI92SupportedLevel:   bits(flightpb.SupportedAnsi92SqlGrammarLevel_ANSI92_ENTRY_SQL),
		flightsql.SqlInfoOuterJoinsSupportLevel: bits(flightpb.SqlOuterJoinsSupportLevel_SQL_LIMITED_OUTER_JOINS, flightpb.SqlOuterJoinsSupportLevel_SQL_FULL_OUTER_JOINS),
		flightsql.SqlInfoSupportedUnions:        bits(flightpb.SqlSupportedUnions_SQL_UNION, flightpb.SqlSupportedUnions_SQL_UNION_ALL),
		flightsql.SqlInfoSupportedSubqueries: bits(
			flightpb.SqlSupportedSubqueries_SQL_SUBQUERIES_IN_COMPARISONS, flightpb.SqlSupportedSubqueries_SQL_SUBQUERIES_IN_EXISTS,
			flightpb.SqlSupportedSubqueries_SQL_SUBQUERIES_IN_INS, flightpb.SqlSupportedSubqueries_SQL_SUBQUERIES_IN_QUANTIFIEDS),
		flightsql.SqlInfoSupportedResultSetTypes:                       bits(flightpb.SqlSupportedResultSetType_SQL_RESULT_SET_TYPE_FORWARD_ONLY),
		flightsql.SqlInfoSupportedConcurrenciesForResultSetForwardOnly: bits(flightpb.SqlSupportedResultSetConcurrency_SQL_RESULT_SET_CONCURRENCY_READ_ONLY),
	}
	all := func(value any, ids ...flightsql.SqlInfo) {
		for _, id := range ids {
			s.info[id] = value
		}
	}
	all(true, flightsql.SqlInfoFlightSqlServerSql, flightsql.SqlInfoFlightSqlServerCancel, flightsql.SqlInfoDDLSchema, flightsql.SqlInfoDDLTable,
		flightsql.SqlInfoAllTablesAreASelectable, flightsql.SqlInfoSupportsColumnAliasing, flightsql.SqlInfoNullPlusNullIsNull,
		flightsql.SqlInfoSupportsTableCorrelationNames, flightsql.SqlInfoSupportsExpressionsInOrderBy, flightsql.SqlInfoSupportsOrderByUnrelated,
		flightsql.SqlInfoSupportsLikeEscapeClause, flightsql.SqlInfoSupportsNonNullableColumns, flightsql.SqlInfoCatalogAtStart,
		flightsql.SqlInfoCorrelatedSubqueriesSupported, flightsql.SqlInfoBatchUpdatesSupported)
	all(false, flightsql.SqlInfoFlightSqlServerReadOnly, flightsql.SqlInfoFlightSqlServerSubstrait, flightsql.SqlInfoFlightSqlServerBulkIngestion,
		flightsql.SqlInfoFlightSqlServerIngestTransactionsSupported, flightsql.SqlInfoDDLCatalog, flightsql.SqlInfoSupportsDifferentTableCorrelationNames,
		flightsql.SqlInfoSupportsIntegrityEnhancementFacility, flightsql.SqlInfoSelectForUpdateSupported, flightsql.SqlInfoStoredProceduresSupported,
		flightsql.SqlInfoMaxRowSizeIncludesBlobs, flightsql.SqlInfoTransactionsSupported, flightsql.SqlInfoDataDefinitionCausesTransactionCommit,
		flightsql.SqlInfoDataDefinitionsInTransactionsIgnored, flightsql.SqlInfoSavePointsSupported, flightsql.SqlInfoNamedParametersSupported,
		flightsql.SqlInfoLocatorsUpdateCopy, flightsql.SqlInfoStoredFunctionsUsingCallSyntaxSupported)
	// These list the functions of the escape {fn ...}, which is not read.
	all([]string{}, flightsql.SqlInfoNumericFunctions, flightsql.SqlInfoStringFunctions, flightsql.SqlInfoSystemFunctions, flightsql.SqlInfoDateTimeFunctions)
	all(int32(0), flightsql.SqlInfoSchemasSupportedActions, flightsql.SqlInfoCatalogsSupportedActions, flightsql.SqlInfoSupportedPositionedCommands,
		flightsql.SqlInfoDefaultTransactionIsolation, flightsql.SqlInfoSupportedTransactionsIsolationlevels,
		flightsql.SqlInfoSupportedConcurrenciesForResultSetUnspecified, flightsql.SqlInfoSupportedConcurrenciesForResultSetScrollSensitive,
		flightsql.SqlInfoSupportedConcurrenciesForResultSetScrollInsensitive)
	// The limits are numbered in a row, and 0 means that there is none or it is not known.
	for id := flightsql.SqlInfoMaxBinaryLiteralLen; id <= flightsql.SqlInfoMaxUsernameLen; id++ {
		if s.info[id] == nil {
			s.info[id] = int64(0)
		}
	}
	s.Alloc = memory.DefaultAllocator
	for id, value := range s.info {
		if err := s.RegisterSqlInfo(id, value); err != nil {
			panic(err)
		}
	}
}

// DoGetSqlInfo leaves out what it does not know, where the library would refuse the whole request.
//
//nolint:revive // The name is that of the interface.
func (s *service) DoGetSqlInfo(ctx context.Context, command flightsql.GetSqlInfo) (*arrow.Schema, chunks, error) {
	known := slices.Compact(slices.Sorted(slices.Values(command.GetInfo())))
	known = slices.DeleteFunc(known, func(id uint32) bool { return s.info[flightsql.SqlInfo(id)] == nil })
	if len(known) == 0 && len(command.GetInfo()) > 0 {
		return listing(schema_ref.SqlInfo)
	}
	return s.BaseServer.DoGetSqlInfo(ctx, &flightpb.CommandGetSqlInfo{Info: known})
}
