use mgpu::collective::*;
use mgpu::{Buffer, Result};

use crate::support::*;

fn contents(buffers: &[Buffer<u32>]) -> Result<Vec<Vec<u32>>> {
    buffers.iter().map(Buffer::to_vec).collect()
}

#[test]
fn scatter_and_gather_take_uneven_parts() -> Result<()> {
    let (_, streams) = open()?;
    let whole = Buffer::from_slice(&streams[1], &[1, 2, 3, 4, 5])?;
    let (mut parts, mut outs) = (zeroed(&streams, &[2, 0, 3])?, zeroed(&streams, &[5; 3])?);
    scatter(&streams, &mut parts, &whole)?;
    assert_eq!(contents(&parts)?, [&[1, 2][..], &[], &[3, 4, 5]]);
    gather(&streams, &mut outs[2], &parts)?;
    assert_eq!(contents(&outs)?, [[0; 5], [0; 5], [1, 2, 3, 4, 5]]);
    all_gather(&streams, &mut outs, &parts)?;
    barrier(&streams)?;
    assert_eq!(contents(&outs)?, [[1, 2, 3, 4, 5]; 3]);

    invalid(scatter(&streams, &mut parts[..2], &whole), "2 buffers");
    invalid(scatter(&streams, &mut outs, &whole), "15 elements");
    parts.reverse();
    invalid(scatter(&streams, &mut parts, &whole), "device");
    invalid(barrier(&[]), "no stream");
    Ok(())
}

#[test]
fn a_bad_row_index_is_skipped_and_reported() -> Result<()> {
    let (_, streams) = open()?;
    let mut whole = Buffer::from_slice(&streams[0], &[0, 1, 2, 3, 4, 5, 6, 7])?;
    let mut parts = zeroed(&streams, &[2; 3])?;
    let mut indexes = Buffer::from_slice(&streams[0], &[3, 0, 2])?;
    scatter_rows(&streams, &mut parts, &whole, 2, &indexes)?;
    assert_eq!(contents(&parts)?, [[6, 7], [0, 1], [4, 5]]);

    indexes.write(0, &[0, 1, 4])?;
    gather_rows(&streams, &mut whole, &parts, 2, &indexes)?;
    invalid(streams[0].synchronize(), "index");
    assert_eq!(whole.to_vec()?, [6, 7, 0, 1, 4, 5, 6, 7]);
    Ok(())
}

#[test]
fn broadcast_and_all_to_all() -> Result<()> {
    let (_, streams) = open()?;
    let (mut inputs, mut outs) = (zeroed(&streams, &[3; 3])?, zeroed(&streams, &[2, 2, 5])?);
    broadcast(&streams, &mut inputs, &Buffer::from_slice(&streams[2], &[1, 2, 3])?)?;
    all_to_all(&streams, &mut outs, &inputs, &[1, 1, 1, 0, 0, 3, 1, 1, 1])?;
    assert_eq!(contents(&outs)?, [&[1, 1][..], &[2, 2], &[3, 1, 2, 3, 3]]);
    invalid(all_to_all(&streams, &mut outs, &inputs, &[1; 9]), "must have 3");
    invalid(all_to_all(&streams, &mut outs, &inputs, &[usize::MAX; 9]), "must have");
    Ok(())
}
