package result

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
