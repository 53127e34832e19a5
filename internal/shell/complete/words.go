package complete

import "strings"

// The words of a query that only reads, by where they can stand. The usual ones come first.
const (
	firstWords = "select,with,explain,explain analyze,table,values,show"

	// These begin an operand. Some look like functions, but are grammar and so in no catalogue.
	operandWords = "count,sum,avg,min,max,distinct,distinct on,case,cast,coalesce,nullif,greatest,least,extract,exists,not,null,true,false," +
		"interval,date,timestamp,array,any,all,select,current_date,current_timestamp,current_user,localtimestamp,rollup,cube," +
		"grouping sets,partition by,order by,when,trim"

	afterOperandWords = "from,where,and,or,as,group by,order by,having,limit,is null,is not null,is distinct from,in,not in,not,null,like,ilike," +
		"between,desc,asc,nulls first,nulls last,join,left join,offset,on,over,filter,within group,when,then,else,end," +
		"union,union all,intersect,except,at time zone,collate,similar to,rows between,window,by"
	afterTableWords = "where,join,left join,on,using,group by,order by,limit,as,inner join,right join,full join,cross join,natural join," +
		"having,offset,tablesample,union,union all,intersect,except,with ordinality"

	fieldWords = "year,month,day,hour,minute,second,epoch,dow,isodow,doy,week,quarter,isoyear"
	frameWords = "between,unbounded preceding,current row,and,preceding,following,unbounded following,interval,exclude"

	typeWords = "text,date,int,bigint,numeric,float8,boolean,timestamp,timestamptz,time,interval,jsonb,json,uuid," +
		"integer,smallint,real,double precision,varchar,bytea,inet,regclass"
)

func words(list, note string, upper bool) []candidate {
	if upper {
		list = strings.ToUpper(list)
	}
	var all []candidate
	for text := range strings.SplitSeq(list, ",") {
		all = append(all, word(text, note))
	}
	return all
}
