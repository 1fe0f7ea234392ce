# A kernel that sets out[threadIdx.x] = value. Build it with:
#
#     rhoc build examples/kernel/fill.yaml -o fill.hsaco
format: 1
target: gfx90a
kernels:
  - name: fill
    vgprs: 2
    sgprs: 5
    args:
      - {name: out, type: pointer}
      - {name: value, type: u32}
    # A file's name would do here too. At the start, s[0:1] points at the arguments.
    code: [
      0xc0060080, 0x00000000,  # s_load_dwordx2 s[2:3], s[0:1], 0
      0xc0020100, 0x00000008,  # s_load_dword s4, s[0:1], 8
      0x260000ff, 0x000003ff,  # v_and_b32 v0, 0x3ff, v0
      0x24000082,              # v_lshlrev_b32 v0, 2, v0
      0xbf8cc07f,              # s_waitcnt lgkmcnt(0)
      0x7e020204,              # v_mov_b32 v1, s4
      0xdc708000, 0x00020100,  # global_store_dword v0, v1, s[2:3]
      0xbf810000,              # s_endpgm
    ]
