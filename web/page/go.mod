// This stub keeps node_modules out of ./... in the product module.
module page

go 1.26
