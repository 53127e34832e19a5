package result

import "strconv"

// String returns the name that PostgreSQL's catalog gives t, such as int8 or
// text[]. Enums and types from extensions have another id in every database,
// so they are named by it: "type 16385".
func (t TypeID) String() string {
	for i := range builtinTypes {
		switch builtin := &builtinTypes[i]; {
		case t == builtin.id:
			return builtin.name
		case t == builtin.array && t != noArray:
			return builtin.name + "[]"
		}
	}
	return "type " + strconv.FormatInt(int64(t), 10)
}

// IsBuiltin reports whether t has the same id in every database.
func (t TypeID) IsBuiltin() bool { return t < 10000 }

const noArray TypeID = 0

// builtinTypes holds the rows of pg_type whose ids are fixed, which are those below 10000.
var builtinTypes = [...]struct {
	id, array TypeID
	name      string
}{
	{16, 1000, "bool"},
	{17, 1001, "bytea"},
	{18, 1002, "\"char\""},
	{19, 1003, "name"},
	{20, 1016, "int8"},
	{21, 1005, "int2"},
	{22, 1006, "int2vector"},
	{23, 1007, "int4"},
	{24, 1008, "regproc"},
	{25, 1009, "text"},
	{26, 1028, "oid"},
	{27, 1010, "tid"},
	{28, 1011, "xid"},
	{29, 1012, "cid"},
	{30, 1013, "oidvector"},
	{32, noArray, "pg_ddl_command"},
	{71, 210, "pg_type"},
	{75, 270, "pg_attribute"},
	{81, 272, "pg_proc"},
	{83, 273, "pg_class"},
	{114, 199, "json"},
	{142, 143, "xml"},
	{194, noArray, "pg_node_tree"},
	{269, noArray, "table_am_handler"},
	{325, noArray, "index_am_handler"},
	{600, 1017, "point"},
	{601, 1018, "lseg"},
	{602, 1019, "path"},
	{603, 1020, "box"},
	{604, 1027, "polygon"},
	{628, 629, "line"},
	{650, 651, "cidr"},
	{700, 1021, "float4"},
	{701, 1022, "float8"},
	{705, noArray, "unknown"},
	{718, 719, "circle"},
	{774, 775, "macaddr8"},
	{790, 791, "money"},
	{829, 1040, "macaddr"},
	{869, 1041, "inet"},
	{1033, 1034, "aclitem"},
	{1042, 1014, "bpchar"},
	{1043, 1015, "varchar"},
	{1082, 1182, "date"},
	{1083, 1183, "time"},
	{1114, 1115, "timestamp"},
	{1184, 1185, "timestamptz"},
	{1186, 1187, "interval"},
	{1248, noArray, "pg_database"},
	{1266, 1270, "timetz"},
	{1560, 1561, "bit"},
	{1562, 1563, "varbit"},
	{1700, 1231, "numeric"},
	{1790, 2201, "refcursor"},
	{2202, 2207, "regprocedure"},
	{2203, 2208, "regoper"},
	{2204, 2209, "regoperator"},
	{2205, 2210, "regclass"},
	{2206, 2211, "regtype"},
	{2249, 2287, "record"},
	{2275, 1263, "cstring"},
	{2276, noArray, "any"},
	{2277, noArray, "anyarray"},
	{2278, noArray, "void"},
	{2279, noArray, "trigger"},
	{2280, noArray, "language_handler"},
	{2281, noArray, "internal"},
	{2283, noArray, "anyelement"},
	{2776, noArray, "anynonarray"},
	{2842, noArray, "pg_authid"},
	{2843, noArray, "pg_auth_members"},
	{2950, 2951, "uuid"},
	{2970, 2949, "txid_snapshot"},
	{3115, noArray, "fdw_handler"},
	{3220, 3221, "pg_lsn"},
	{3310, noArray, "tsm_handler"},
	{3361, noArray, "pg_ndistinct"},
	{3402, noArray, "pg_dependencies"},
	{3500, noArray, "anyenum"},
	{3614, 3643, "tsvector"},
	{3615, 3645, "tsquery"},
	{3642, 3644, "gtsvector"},
	{3734, 3735, "regconfig"},
	{3769, 3770, "regdictionary"},
	{3802, 3807, "jsonb"},
	{3831, noArray, "anyrange"},
	{3838, noArray, "event_trigger"},
	{3904, 3905, "int4range"},
	{3906, 3907, "numrange"},
	{3908, 3909, "tsrange"},
	{3910, 3911, "tstzrange"},
	{3912, 3913, "daterange"},
	{3926, 3927, "int8range"},
	{4066, noArray, "pg_shseclabel"},
	{4072, 4073, "jsonpath"},
	{4089, 4090, "regnamespace"},
	{4096, 4097, "regrole"},
	{4191, 4192, "regcollation"},
	{4451, 6150, "int4multirange"},
	{4532, 6151, "nummultirange"},
	{4533, 6152, "tsmultirange"},
	{4534, 6153, "tstzmultirange"},
	{4535, 6155, "datemultirange"},
	{4536, 6157, "int8multirange"},
	{4537, noArray, "anymultirange"},
	{4538, noArray, "anycompatiblemultirange"},
	{4600, noArray, "pg_brin_bloom_summary"},
	{4601, noArray, "pg_brin_minmax_multi_summary"},
	{5017, noArray, "pg_mcv_list"},
	{5038, 5039, "pg_snapshot"},
	{5069, 271, "xid8"},
	{5077, noArray, "anycompatible"},
	{5078, noArray, "anycompatiblearray"},
	{5079, noArray, "anycompatiblenonarray"},
	{5080, noArray, "anycompatiblerange"},
	{6101, noArray, "pg_subscription"},
}

// BuiltinTypes returns the id of every built-in type and array type, by the name that String gives it.
func BuiltinTypes() map[string]TypeID {
	ids := make(map[string]TypeID, 2*len(builtinTypes))
	for _, builtin := range &builtinTypes {
		ids[builtin.name] = builtin.id
		if builtin.array != noArray {
			ids[builtin.name+"[]"] = builtin.array
		}
	}
	return ids
}

// Element returns the type of an array's elements, and whether t is a built-in array type.
func (t TypeID) Element() (TypeID, bool) {
	for i := range builtinTypes {
		if t == builtinTypes[i].array && t != noArray {
			return builtinTypes[i].id, true
		}
	}
	return 0, false
}

// ElementOrSelf returns the type of an array's elements, and any other type as it is.
func (t TypeID) ElementOrSelf() TypeID {
	if element, isArray := t.Element(); isArray {
		return element
	}
	return t
}

// Array returns the type of an array of t. As in PostgreSQL, that is t if it is an array already.
func (t TypeID) Array() TypeID {
	for i := range builtinTypes {
		if t == builtinTypes[i].id {
			return builtinTypes[i].array
		}
	}
	return t
}
