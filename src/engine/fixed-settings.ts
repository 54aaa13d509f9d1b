/**
 * Settings whose other values would change a result in a way that the engine does not implement. A setting that only
 * lets Spark continue where the engine fails is not listed, because ignoring it gives no wrong answer.
 */

/** Keys under `spark.sql.`, grouped by the only value that the engine supports. */
const KEYS_BY_VALUE = {
  true: [
    'ansi.enabled',
    'chunkBase64String.enabled',
    'decimalOperations.allowPrecisionLoss',
    'groupByAliases',
    'groupByOrdinal',
    'icu.caseMappings.enabled',
    'legacy.followThreeValuedLogicInArrayExists',
    'legacy.literal.pickMinimumPrecision',
    'jsonGenerator.ignoreNullFields',
    'orderByOrdinal',
    'parquet.inferTimestampNTZ.enabled',
    'prioritizeOrdinalResolutionInSort.enabled',
    'sources.partitionColumnTypeInference.enabled',
  ],
  false: [
    'ansi.doubleQuotedIdentifiers',
    'ansi.relationPrecedence',
    'caseSensitive',
    'function.concatBinaryAsString',
    'function.eltOutputAsString',
    'legacy.allowNegativeScaleOfDecimal',
    'legacy.castComplexTypesToString.enabled',
    'legacy.codingErrorAction',
    'legacy.consecutiveStringLiterals.enabled',
    'legacy.createEmptyCollectionUsingStringType',
    'legacy.decimal.retainFractionDigitsOnTruncate',
    'legacy.disableMapKeyNormalization',
    'legacy.duplicateBetweenInput',
    'legacy.exponentLiteralAsDecimal.enabled',
    'legacy.fromDayTimeString.enabled',
    'legacy.groupingIdWithAppendedUserGroupBy',
    'legacy.inSubqueryNullability',
    'legacy.integerGroupingId',
    'legacy.interval.enabled',
    'legacy.keepPartitionSpecAsStringLiteral',
    'legacy.negativeIndexInArrayInsert',
    'legacy.nullInEmptyListBehavior',
    'legacy.nullValueWrittenAsQuotedEmptyStringCsv',
    'legacy.parquet.nanosAsLong',
    'legacy.parquet.returnNullStructIfAllFieldsMissing',
    'legacy.parseNullPartitionSpecAsStringLiteral',
    'legacy.parseQueryWithoutEof',
    'legacy.parser.havingWithoutGroupByAsWhere',
    'legacy.scalarSubqueryCountBugBehavior',
    'legacy.setopsPrecedence.enabled',
    'legacy.statisticalAggregate',
    'legacy.storeAnalyzedPlanForView',
    'legacy.truncateForEmptyRegexSplit',
    'optimizer.decorrelateExistsSubqueryLegacyIncorrectCountHandling.enabled',
    'optimizer.decorrelateSubqueryLegacyIncorrectCountHandling.enabled',
    'parquet.binaryAsString',
    'parquet.int96TimestampConversion',
    'parser.escapedStringLiterals',
    'parser.quotedRegexColumnNames',
  ],
  corrected: [
    'legacy.ctePrecedencePolicy',
    'legacy.parquet.datetimeRebaseModeInRead',
    'legacy.parquet.int96RebaseModeInRead',
    'legacy.timeParserPolicy',
    'parquet.datetimeRebaseModeInRead',
    'parquet.int96RebaseModeInRead',
  ],
  ansi: ['storeAssignmentPolicy'],
  exception: ['mapKeyDedupPolicy'],
  parquet: ['sources.default'],
  timestamp_ltz: ['timestampType'],
};

const FIXED_VALUES = new Map(
  Object.entries(KEYS_BY_VALUE).flatMap(([value, keys]) => keys.map((key) => [`spark.sql.${key}`, value])),
);

export function changesResults(key: string, value: string): boolean {
  return FIXED_VALUES.has(key) && FIXED_VALUES.get(key) !== value.toLowerCase();
}
