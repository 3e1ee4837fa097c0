// Package learn finds the arcs of a Bayesian network from a table of cases.
//
// There are three steps, which can be taken apart:
//
//   - [Describe] decides how each column is read, and [Schema.Apply] turns rows into [Data].
//     [Prepare] does both for a whole table.
//   - [Structure] searches for the arcs, and a bootstrap says how sure they are.
//   - [Data.Fit] estimates the tables.
//
// [Model] takes the last two together, with structural EM if cells are missing, and [Validate] tests all three.
//
// A graph is each variable's parents, by their index in the data. Logarithms are natural and higher
// scores are better. No result depends on the number of threads, unless a search is given a time.
package learn
