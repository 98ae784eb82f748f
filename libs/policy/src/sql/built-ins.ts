import type { SqlName } from './reading.ts';

const setOf = (names: string): ReadonlySet<string> => new Set(names.trim().split(/\s+/));

/**
 * The functions of `pg_catalog` that change nothing, and read no table, file or setting.
 * A test checks them against a real server's catalog.
 */
export const FUNCTIONS = setOf(`
  array_agg avg bit_and bit_or bit_xor bool_and bool_or corr count covar_pop covar_samp every json_agg
  json_object_agg jsonb_agg jsonb_object_agg max min mode percentile_cont percentile_disc range_agg
  range_intersect_agg regr_avgx regr_avgy regr_count regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy
  stddev stddev_pop stddev_samp string_agg sum var_pop var_samp variance xmlagg

  cume_dist dense_rank first_value lag last_value lead nth_value ntile percent_rank rank row_number

  abs acos acosd acosh asin asind asinh atan atan2 atan2d atand atanh cbrt ceil ceiling cos cosd cosh cot cotd
  degrees div exp factorial floor gcd lcm ln log log10 min_scale mod pi pow power radians random round scale sign
  sin sind sinh sqrt tan tand tanh trim_scale trunc width_bucket

  ascii bit_count bit_length btrim char_length character_length chr concat concat_ws convert convert_from
  convert_to decode encode format get_bit get_byte initcap is_normalized left length like_escape lower lpad ltrim
  md5 normalize octet_length overlay parse_ident position quote_ident quote_literal quote_nullable regexp_count
  regexp_instr regexp_like regexp_match regexp_matches regexp_replace regexp_split_to_array regexp_split_to_table
  regexp_substr repeat replace reverse right rpad rtrim set_bit set_byte sha224 sha256 sha384 sha512
  similar_to_escape split_part starts_with string_to_array string_to_table strpos substr substring to_ascii to_hex
  translate unistr upper

  age clock_timestamp date_bin date_part date_trunc extract isfinite justify_days justify_hours justify_interval
  make_date make_interval make_time make_timestamp make_timestamptz now overlaps statement_timestamp timeofday
  timezone to_char to_date to_number to_timestamp transaction_timestamp

  array_append array_cat array_dims array_fill array_length array_lower array_ndims array_position array_positions
  array_prepend array_remove array_replace array_to_string array_upper cardinality generate_series
  generate_subscripts trim_array unnest

  array_to_json json_array_elements json_array_elements_text json_array_length json_build_array json_build_object
  json_each json_each_text json_extract_path json_extract_path_text json_object json_object_keys
  json_populate_record json_populate_recordset json_strip_nulls json_to_record json_to_recordset json_typeof
  jsonb_array_elements jsonb_array_elements_text jsonb_array_length jsonb_build_array jsonb_build_object
  jsonb_contains jsonb_each jsonb_each_text jsonb_exists jsonb_exists_all jsonb_exists_any jsonb_extract_path
  jsonb_extract_path_text jsonb_insert jsonb_object jsonb_object_keys jsonb_path_exists jsonb_path_match
  jsonb_path_query jsonb_path_query_array jsonb_path_query_first jsonb_populate_record jsonb_populate_recordset
  jsonb_pretty jsonb_set jsonb_set_lax jsonb_strip_nulls jsonb_to_record jsonb_to_recordset jsonb_typeof
  row_to_json to_json to_jsonb xmlexists xpath xpath_exists

  daterange int4range int8range isempty lower_inc lower_inf multirange numrange range_merge tsrange tstzrange
  upper_inc upper_inf enum_first enum_last enum_range

  array_to_tsvector numnode phraseto_tsquery plainto_tsquery setweight strip to_tsquery to_tsvector ts_headline
  ts_rank ts_rank_cd tsvector_to_array websearch_to_tsquery

  abbrev broadcast family host hostmask inet_merge inet_same_family masklen netmask network set_masklen
  area box center circle diameter height lseg point polygon radius width

  bool date float4 float8 int2 int4 int8 name text time timestamptz
  bernoulli system current_database current_schema gen_random_uuid hashtext num_nonnulls num_nulls pg_column_size
  pg_size_bytes pg_size_pretty pg_typeof version
`);

/** Not `regclass` and its kin, which look names up in the catalog. */
export const TYPES = setOf(`
  bit bool box bpchar bytea char cidr circle date datemultirange daterange float4 float8 inet int2 int4
  int4multirange int4range int8 int8multirange int8range interval json jsonb jsonpath line lseg macaddr macaddr8
  money name numeric nummultirange numrange oid path point polygon regconfig text time timestamp timestamptz timetz
  tsmultirange tsquery tsrange tstzmultirange tstzrange tsvector uuid varbit varchar xml
  serial bigserial smallserial
`);

export const OPERATORS = setOf(`
  = <> < <= > >= + - * / % ^ |/ ||/ @ & | # ~ << >> <<= >>= || ^@ ~* !~ !~* ~~ ~~* !~~ !~~* -> ->> #> #>> #- ? ?| ?&
  @> <@ @? @@ && &< &> -|- <-> !! ## @-@ ~= <<| |>> &<| |&> <^ >^ ?# ?- ?-| ?||
`);

/** The columns that the functions above give their results. */
export const RESULT_COLUMNS = setOf('key value ordinality');

/** After `FROM generate_series(1, 9) n`, the column is `n.n`. */
export const COLUMN_NAMED_BY_ALIAS = setOf('generate_series generate_subscripts unnest');

/** PostgreSQL looks in `pg_catalog` first for a name with no schema. */
export function isBuiltIn({ schema, name }: SqlName, builtIns: ReadonlySet<string>): boolean {
  return (schema === undefined || schema === 'pg_catalog') && builtIns.has(name);
}

export function isHarmless(name: SqlName): boolean {
  return isBuiltIn(name, FUNCTIONS);
}
