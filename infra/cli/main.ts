#!/usr/bin/env node
import { program } from 'commander'
import { startCommand } from './start.js'

program
  .name('earmark')
  .addCommand(startCommand)
  .parseAsync()
  .catch((error) => {
    console.error(error.message)
    process.exit(1)
  })
