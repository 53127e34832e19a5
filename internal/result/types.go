package result

// TypeID is a PostgreSQL type's OID, which v1 calls dataTypeID.
type TypeID int64

// The types that peekq treats specially.
const (
	Bool             TypeID = 16
	Bytea            TypeID = 17
	Name             TypeID = 19
	Int8             TypeID = 20
	Int2             TypeID = 21
	Int4             TypeID = 23
	Text             TypeID = 25
	OID              TypeID = 26
	JSON             TypeID = 114
	Point            TypeID = 600
	Box              TypeID = 603
	Float4           TypeID = 700
	Float8           TypeID = 701
	Circle           TypeID = 718
	Money            TypeID = 790
	ByteaArray       TypeID = 1001
	BPChar           TypeID = 1042
	Varchar          TypeID = 1043
	Date             TypeID = 1082
	Time             TypeID = 1083
	Timestamp        TypeID = 1114
	TimestampArray   TypeID = 1115
	DateArray        TypeID = 1182
	TimestampTZ      TypeID = 1184
	TimestampTZArray TypeID = 1185
	Interval         TypeID = 1186
	IntervalArray    TypeID = 1187
	TimeTZ           TypeID = 1266
	Numeric          TypeID = 1700
	Record           TypeID = 2249
	UUID             TypeID = 2950
	JSONB            TypeID = 3802

	TimestampRange        TypeID = 3908
	TimestampTZRange      TypeID = 3910
	DateRange             TypeID = 3912
	TimestampMultirange   TypeID = 4533
	TimestampTZMultirange TypeID = 4534
	DateMultirange        TypeID = 4535
)
