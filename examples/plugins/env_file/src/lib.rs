//! A module that keeps one variable in a file of NAME=value lines.

use wasible::{Error, Op, Result, Task, code};

wasible::plugin! {
    module "env_file" => env_file,
}

const ATTEMPTS: usize = 100;

fn env_file(task: &mut Task) -> Result<()> {
    let (path, name) = (task.text("path")?, task.text("name")?);
    if !name.starts_with(|c: char| !c.is_ascii_digit()) || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        return Err(Error::new(format!("{name:?} is not a variable's name")));
    }
    let value = if task.text("state")? == "present" { Some(quote(&task.text("value")?)?) } else { None };

    // Several hosts may be delegated to one file, so write only over what was read.
    for _ in 0..ATTEMPTS {
        let (before, digest) = match Op::read(&path).run() {
            Err(error) if error.code == code::NOT_FOUND => (String::new(), "absent".into()),
            Err(error) => return Err(error),
            Ok(file) => (String::from_utf8(file.data)?, file.digest),
        };
        let after = edit(&before, &name, value.as_deref());
        if after == before {
            return Ok(());
        }
        if !task.check {
            match Op::write(&path).data(after.as_bytes()).follow(true).if_digest(&digest).run() {
                Err(error) if error.code == code::CONFLICT => continue,
                outcome => outcome?,
            };
        }
        task.add_diff(&path, before, after);
        task.changed();
        return Ok(());
    }
    Err(Error::new(format!("{path} keeps changing")))
}

fn quote(value: &str) -> Result<String> {
    if value.contains(['\n', '\r']) {
        return Err(Error::new("the value must be on one line"));
    }
    let is_plain = value.chars().all(|c| c.is_ascii_alphanumeric() || "_-+.,/:@%".contains(c));
    Ok(if is_plain { value.into() } else { format!("'{}'", value.replace('\'', r"'\''")) })
}

/// Gives the first line that sets the variable this value, and drops any others.
fn edit(text: &str, name: &str, mut value: Option<&str>) -> String {
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let body = text.trim_start_matches('\u{feff}');
    let mut edited = text[..text.len() - body.len()].to_string();
    for line in body.split_inclusive('\n') {
        match line.split_once('=').filter(|(left, _)| left.trim_start().trim_start_matches("export ") == name) {
            Some((left, _)) => edited.extend(value.take().map(|value| format!("{left}={value}{newline}"))),
            None => edited.push_str(line),
        }
    }
    if let Some(value) = value {
        let gap = if body.is_empty() || body.ends_with('\n') { "" } else { newline };
        edited.push_str(&format!("{gap}{name}={value}{newline}"));
    }
    edited
}
