//! The module, and what it declares.

use super::statements::Owner;
use super::token::Kind;
use super::{Failed, Parsed, Parser};
use crate::arena::{List, Run};
use crate::diagnostic::Diagnostic;
use crate::tree::{
    Attribute, Expr, FunctionNode, GlobalKind, GlobalNode, MemberNode, StructNode, Variable,
    VariableKind, VariableNode,
};

impl Parser<'_, '_> {
    pub(super) fn module(&mut self) {
        let mut first_declaration = None;
        while self.peek() != Kind::End && !self.report.is_full() {
            let start = self.at;
            let result = match self.peek() {
                Kind::Enable | Kind::Requires | Kind::Diagnostic => {
                    self.directive(first_declaration)
                }
                _ => {
                    first_declaration.get_or_insert(self.span());
                    self.global()
                }
            };
            if let Err(Failed) = result {
                self.skip_declaration(start);
            }
        }
    }

    fn global(&mut self) -> Parsed<()> {
        if self.eat(Kind::Semicolon) {
            return Ok(());
        }
        let first = self.tree.exprs.next_id();
        let attributes = self.attributes()?;
        let keyword = self.peek();
        if let Kind::Const | Kind::Struct | Kind::Alias | Kind::ConstAssert = keyword
            && !attributes.is_empty()
        {
            self.refuse_attributes(attributes, &format!("`{}`", keyword.spelling()));
        }
        let kind = match keyword {
            Kind::Var | Kind::Const | Kind::Override => {
                GlobalKind::Variable(self.variable(attributes)?)
            }
            Kind::Fn => self.function(attributes)?,
            Kind::Struct => self.structure()?,
            Kind::Alias => {
                self.take();
                let name = self.ident("a name")?;
                self.expect(Kind::Equals)?;
                GlobalKind::Alias(name, self.type_name()?)
            }
            Kind::ConstAssert => {
                self.take();
                GlobalKind::ConstAssert(self.expression()?)
            }
            _ => return Err(self.no_declaration()),
        };
        if !matches!(keyword, Kind::Fn | Kind::Struct) {
            self.semicolon()?;
        }
        let exprs = Run::between(first, self.tree.exprs.next_id());
        self.tree.globals.push(GlobalNode { kind, exprs });
        Ok(())
    }

    /// A `var`, `let`, `const` or `override`, without its semicolon.
    pub(super) fn variable(&mut self, attributes: List<Attribute>) -> Parsed<Variable> {
        let keyword = self.peek();
        self.take();
        let (kind, template) = match keyword {
            Kind::Let => (VariableKind::Let, List::EMPTY),
            Kind::Const => (VariableKind::Const, List::EMPTY),
            Kind::Override => (VariableKind::Override, List::EMPTY),
            _ => (VariableKind::Var, self.address_space()?),
        };
        let name = self.ident("a name")?;
        let ty = self
            .eat(Kind::Colon)
            .then(|| self.type_name())
            .transpose()?;
        let initializer = self
            .eat(Kind::Equals)
            .then(|| self.expression())
            .transpose()?;
        if initializer.is_none() && matches!(keyword, Kind::Let | Kind::Const) {
            return Err(self.no_initializer(keyword, name, ty.is_some()));
        }
        let node = VariableNode {
            kind,
            name,
            attributes,
            template,
            ty,
            initializer,
        };
        Ok(self.tree.variables.push(node))
    }

    /// The template list of a `var`.
    fn address_space(&mut self) -> Parsed<List<Expr>> {
        self.refuse_open_template()?;
        let template = self.template_list()?;
        if let Some(&third) = self.tree[template].get(2) {
            let message = "`var` takes only an address space and an access mode";
            self.report
                .add(Diagnostic::error(self.tree[third].span, message));
        }
        Ok(template)
    }

    fn structure(&mut self) -> Parsed<GlobalKind> {
        self.take();
        let name = self.ident("a name")?;
        let open = self.expect(Kind::OpenBrace)?;
        let mut members = smallvec::SmallVec::<[MemberNode; 16]>::new();
        let mut goes_on = !self.eat(Kind::CloseBrace);
        while goes_on {
            let attributes = self.attributes()?;
            let name = self.ident("a member's name")?;
            self.expect(Kind::Colon)?;
            let ty = self.type_name()?;
            members.push(MemberNode {
                name,
                attributes,
                ty,
            });
            goes_on = self.goes_on(Kind::CloseBrace, open)?;
        }
        let members = self.tree.members.add(members);
        Ok(GlobalKind::Struct(
            self.tree.structs.push(StructNode { name, members }),
        ))
    }

    fn function(&mut self, attributes: List<Attribute>) -> Parsed<GlobalKind> {
        self.take();
        let name = self.ident("a name")?;
        let first_parameter = self.tree.variables.next_id();
        self.parameters()?;
        let (mut result_attributes, mut result) = (List::EMPTY, None);
        if self.eat(Kind::Arrow) {
            result_attributes = self.attributes()?;
            result = Some(self.type_name()?);
        }

        // The signature does not see the parameters, and the body shares their scope.
        let first_local = self.tree.variables.next_id();
        let parameters = Run::between(first_parameter, first_local);
        let outer = self.scopes.open(first_parameter);
        parameters.for_each(|it| self.bind(it));
        let body = self.braces(Owner::Other);
        self.scopes.close(outer);

        Ok(GlobalKind::Function(self.tree.functions.push(
            FunctionNode {
                name,
                attributes,
                parameters,
                locals: Run::between(first_local, self.tree.variables.next_id()),
                result,
                result_attributes,
                body: body?.0,
            },
        )))
    }

    fn parameters(&mut self) -> Parsed<()> {
        let open = self.expect(Kind::OpenParen)?;
        let mut goes_on = !self.eat(Kind::CloseParen);
        while goes_on {
            let attributes = self.attributes()?;
            let name = self.ident("a parameter's name")?;
            self.expect(Kind::Colon)?;
            let ty = Some(self.type_name()?);
            self.tree.variables.push(VariableNode {
                kind: VariableKind::Parameter,
                name,
                attributes,
                template: List::EMPTY,
                ty,
                initializer: None,
            });
            goes_on = self.goes_on(Kind::CloseParen, open)?;
        }
        Ok(())
    }
}
