vim.filetype.add({ extension = { ir = "irloom" } })
vim.lsp.config("irloom", { cmd = { "ir-lsp" }, filetypes = { "irloom" } })
vim.lsp.enable("irloom")
