//! Reads and writes boltzkit's models, solutions and tables.
//!
//! The format comes from the file's ending, or else from its content. A [`Format`] settles what
//! neither says. Any file may be gzipped, and a bad one is refused whole, with its line.
//!
//! ```
//! use boltzkit_io::{Format, parse_network};
//!
//! let graph = parse_network("triangle", b"3 3\n1 2 1\n2 3 2\n1 3 4\n".to_vec(), &Format::default())?;
//! assert_eq!(graph.objective(&[0, 0, 1])?, 6.0);
//!
//! // A bare matrix does not say what it means.
//! let matrix = b"-1,2\n0,-1\n".to_vec();
//! assert!(parse_network("q.csv", matrix.clone(), &Format::default()).is_err());
//! let qubo = parse_network("q.csv", matrix, &"qubo".parse()?)?;
//! assert_eq!(qubo.objective(&[1, 0])?, -1.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answers;
mod compression;
mod constrained;
mod convert;
mod data;
mod detect;
mod directives;
mod encoding;
mod error;
mod fasta;
mod foreign;
mod format;
mod formats;
mod headings;
mod input;
mod lines;
mod model;
mod names;
mod notes;
mod numbers;
mod output;
mod paths;
mod permutation;
mod polynomial;
mod read;
mod signature;
mod table;
mod vehicles;
mod write;

pub use answers::distribution::read_distribution;
pub use answers::edges::{edges_csv, read_links};
pub use answers::order::{read_assignment, read_tour};
pub use answers::point::{parse_point, read_integers, read_point};
pub use answers::routes::{read_routes, routes_csv, vrplib_solution};
pub use answers::state::{read_bits, read_solution};
pub use answers::write::{
    answers_csv, assignments_csv, bits_csv, points_csv, qaplib_solution, states_csv, tours_csv, tsplib_tour,
};
pub use convert::{model_for_qubo, read_qubo_solution, write_model};
pub use data::{
    DataCells, DataColumns, DataOptions, Dataset, FilledTable, data_csv, data_png, probabilities_csv,
    read_columns, read_cues, read_data, read_data_for, read_data_like,
};
pub use encoding::Encoding;
pub use error::{Error, Result};
pub use format::Format;
pub use formats::entries::matrix_terms;
pub use input::{Source, read_text};
pub use model::{Model, ModelFormat};
pub use output::{check_output, write_atomic};
pub use paths::{is_same_file, is_standard_output, is_stream};
pub use read::{
    parse_model, parse_model_with_notes, parse_network, read_model, read_model_with_notes, read_network,
};
pub use table::csv::{encode as csv_bytes, guard as csv_cell};
pub use table::{Row, Table};
pub use vehicles::FleetOptions;
pub use write::write_network;
