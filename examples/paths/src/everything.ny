import "nat"
import "path"
import "addition"
import "list"
