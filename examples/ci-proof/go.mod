// This stub keeps node_modules out of ./... in the product module.
module ciproof

go 1.26
